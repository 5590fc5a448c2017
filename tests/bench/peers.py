"""The linkers that are compared, each with a cache of its own."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from usage import Command, Meter, Usage
from programs import VARIANTS, Link
from tools import CORES, run

EARLIER = "ltod-earlier"
NAMES = ("ltod", "ltod-mold", "ltod-dtlto", EARLIER, "lld", "gold")


class Peer:
    def __init__(self, name: str, home: Path, bin_dir: Path, verify: bool) -> None:
        self.name = name
        self.home = home
        self.cache = home / "cache"
        self.bin_dir = bin_dir
        self.meter = Meter()
        self.env = {
            **os.environ,
            "PATH": f"{bin_dir}{os.pathsep}{os.environ['PATH']}",
            "LTOD_DIR": str(self.cache),
            "LTOD_CONFIG": os.devnull,
            "LTOD_FALLBACK": "0",
            "LTOD_LINKER": "mold" if name == "ltod-mold" else "auto",
            "LTOD_VERIFY": str(int(verify)),
        }

    @property
    def has_daemon(self) -> bool:
        return self.name.startswith("ltod")

    def flags(self) -> list[str]:
        distributor = f"-fthinlto-distributor={self.bin_dir / 'ltod-dtlto'}"
        # By default these two leave out hyperthreads; give them every core.
        jobs = f"-flto-jobs={CORES}"
        return {
            "ltod": ["-fuse-ld=ltod"],
            "ltod-mold": ["-fuse-ld=ltod"],
            EARLIER: ["-fuse-ld=ltod"],
            "ltod-dtlto": ["-fuse-ld=lld", distributor],
            "lld": ["-fuse-ld=lld", jobs, f"-Wl,--thinlto-cache-dir={self.cache}"],
            "gold": ["-fuse-ld=gold", jobs, f"-Wl,-plugin-opt=cache-dir={self.cache}"],
        }[self.name]

    def output(self, link: Link) -> Path:
        return self.home / link.output

    def command(
        self, link: Link, variant: str, inputs: Path, *extra: str
    ) -> Command:
        listing = inputs / f"{link.output}.inputs"
        if not listing.exists():
            listing.write_text("\n".join(link.files(inputs)))
        # The driver would take .bc files for sources, and compile them again.
        past_driver = "-Wl," if link.inputs[0].endswith(".bc") else ""
        words = [link.driver, *VARIANTS[variant], *self.flags()]
        words.append(f"{past_driver}@{listing.name}")
        return [*words, *link.flags, "-o", str(self.output(link)), *extra], inputs

    def measure(self, commands: Sequence[Command]) -> Usage:
        return self.meter.measure(commands, self.env)

    def ltod(self, *words: str) -> str:
        return run([self.bin_dir / "ltod", *words], env=self.env)

    def stop(self) -> None:
        if self.has_daemon and self.meter.residents:
            self.ltod("stop")
        self.meter.residents = set()

    def reset(self) -> None:
        """Leaves an empty cache and no daemon."""
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)
