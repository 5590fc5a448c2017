"""One program, and its series of edits and relinks."""

import dataclasses
import os
import random
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import generate
import mixes
from edits import EDITS

LLVM = Path("/usr/lib/llvm-22/bin")
SUFFIXES = (".c", ".cc", ".cpp")
# Whatever compiles can then be linked. There is no --eh-frame-hdr, as lld gets that
# wrong after an empty function.
LINK = (
    "-o",
    "out/program",
    "-e",
    "main",
    "--build-id",
    "--threads=1",
    "--unresolved-symbols=ignore-all",
    "--allow-multiple-definition",
)


@dataclasses.dataclass(frozen=True)
class Hunt:
    work: Path
    bin: Path
    sources: Path | None
    cflags: list[str]
    mix: str | None
    oracle: str
    deadline: float

    def is_over(self) -> bool:
        return time.monotonic() > self.deadline


class Trial:
    def __init__(self, hunt: Hunt, seed: int):
        self.hunt, self.seed, self.rng = hunt, seed, random.Random(seed)
        self.folder = hunt.work / f"seed-{seed}"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        is_csmith = self.rng.random() < 0.06
        self.mix = mixes.choose(self.rng, hunt.mix, is_csmith or bool(hunt.sources))
        output, code_model = self.rng.choice(mixes.OUTPUTS)
        self.link_flags = [*LINK, *output, *self.mix.link]
        self.flags = [
            "-O2",
            "-flto=thin",
            "-w",
            "-I/usr/include/csmith",
            code_model,
            "-ffile-compilation-dir=.",
            *self.mix.compile,
            *hunt.cflags,
        ]
        self.texts = self.make_program(is_csmith)
        self.objects: dict[str, str] = {}  # The source of each, in link order.
        self.file_flags: dict[str, list[str]] = {}
        self.versions: dict[str, list[tuple[str, bytes]]] = {}
        self.log: list[str] = []
        self.relinks = 0

    def make_program(self, is_csmith: bool) -> generate.Files:
        if self.hunt.sources:
            files = sorted(self.hunt.sources.iterdir())
            return {
                path.name: path.read_text("latin-1")
                for path in files
                if path.suffix in (*SUFFIXES, ".h")
            }
        if is_csmith:
            return generate.csmith_program(self.rng, str(self.folder))
        return generate.own_program(self.rng)

    def call(
        self, *command: str | Path, **settings: str
    ) -> subprocess.CompletedProcess[bytes]:
        environment = {
            "PATH": os.environ["PATH"],
            "LTOD_CONFIG": "/dev/null",
            "LTOD_FALLBACK": "0",
            "LTOD_DIR": str(self.hunt.work / "cache"),
        }
        environment |= {
            k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")
        }
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment | settings,
            capture_output=True,
            timeout=600,
        )

    def write(self, name: str, text: str) -> None:
        self.texts[name] = text
        (self.folder / name).write_text(text, "latin-1")

    def compile(self, target: str, source: str) -> bool:
        flags = [*self.flags, *self.file_flags.get(target, [])]
        if self.call(LLVM / "clang", "-c", *flags, source, "-o", "new.o").returncode:
            return False
        made = (self.folder / "new.o").replace(self.folder / target)
        self.objects[target] = source
        self.versions.setdefault(target, []).append(
            (self.texts[source], made.read_bytes())
        )
        return True

    def write_profile(self, name: str) -> None:
        names = re.findall(
            r"(?m)^\w[^\n;=]*?(\w+) ?\([^()]*\)\s*\{$", "".join(self.texts.values())
        )
        profile = generate.sample_profile(self.rng, sorted(set(names)))
        (self.folder / name).write_text(profile)

    def edit_text(self, target: str) -> str | None:
        """An edit of a header reaches only this object, as in the middle of a build."""
        source = self.objects[target]
        headers = [name for name in self.texts if name.endswith(".h")]
        name = (
            self.rng.choice(headers) if headers and self.rng.random() < 0.1 else source
        )
        edit, before = self.rng.choice(EDITS), self.texts[name]
        self.write(name, edit(self.rng, before))
        if self.texts[name] != before and self.compile(target, source):
            return f"{edit.__name__} in {name}"
        self.write(name, before)
        return None

    def edit_flags(self, target: str) -> str | None:
        is_x86 = self.mix.name != "aarch64"
        choices = mixes.FILE_FLAGS + (mixes.X86_FILE_FLAGS if is_x86 else ())
        self.file_flags[target] = self.rng.sample(choices, self.rng.randrange(3))
        compiled = self.compile(target, self.objects[target])
        return f"flags {self.file_flags[target]}" if compiled else None

    def revert(self, target: str) -> str | None:
        text, bitcode = self.rng.choice(self.versions[target])
        if bitcode == (self.folder / target).read_bytes():
            return None
        self.write(self.objects[target], text)
        (self.folder / target).write_bytes(bitcode)
        return "an earlier version"

    def edit_files(self, target: str) -> str | None:
        action = self.rng.choice(("move", "rename", "copy", "drop", "profile"))
        if action == "profile" and self.mix.name.startswith("samples"):
            self.write_profile(mixes.LINK_SAMPLES)
            return "a new profile"
        if action == "drop" and (len(self.objects) < 4 or target == "main.c.o"):
            return None
        source = self.objects[target] if action == "copy" else self.objects.pop(target)
        if action in ("rename", "copy"):
            new = f"{self.rng.choice('amz')}{len(self.log)}.o"
            shutil.copy(self.folder / target, self.folder / new)
            self.objects[new], self.versions[new] = source, list(self.versions[target])
        elif action != "drop":
            self.objects[target] = source
        return action

    def edit(self) -> None:
        kinds = (self.edit_text, self.edit_flags, self.revert, self.edit_files)
        while True:
            target = self.rng.choice(list(self.objects))
            if done := self.rng.choices(kinds, (14, 1, 3, 1))[0](target):
                self.log.append(f"{target}: {done}")
                return

    def link(
        self, linker: Path, keep: str, *more: str, **settings: str
    ) -> dict[str, bytes]:
        """Returns the files that the link has written, or its failure."""
        out = self.folder / "out"
        out.mkdir()
        done = self.call(linker, *self.link_flags, *more, *self.objects, **settings)
        files = {
            path.name: path.read_bytes() for path in out.rglob("*") if path.is_file()
        }
        (out / "messages").write_bytes(done.stderr)
        shutil.rmtree(self.folder / keep, ignore_errors=True)
        out.rename(self.folder / keep)
        return {"failed": b""} if done.returncode else files

    def is_expected(self, files: dict[str, bytes]) -> bool:
        if self.hunt.oracle == "cold":
            empty = str(self.hunt.work / f"cold-{self.seed}")
            expected = self.link(self.hunt.bin / "ld.ltod", "want", LTOD_DIR=empty)
            self.call(self.hunt.bin / "ltod", "cache", "clear", LTOD_DIR=empty)
            return files == expected
        # lld's cache only saves time: it has faults of its own.
        lld = LLVM / "ld.lld"
        has_cache = self.mix.name != "split-dwarf"
        cached = has_cache and files == self.link(
            lld, "want", "--thinlto-cache-dir=lld"
        )
        return cached or files == self.link(lld, "want")

    def run(self, edits: int) -> str | None:
        """Returns what has gone wrong, and then leaves the program's folder."""
        for name, text in self.texts.items():
            self.write(name, text)
        self.write_profile(mixes.SAMPLES)
        shutil.copy(self.folder / mixes.SAMPLES, self.folder / mixes.LINK_SAMPLES)
        for name in self.texts:
            if name.endswith(SUFFIXES):
                self.compile(f"{name}.o", name)
        while len(self.log) <= edits and self.objects and not self.hunt.is_over():
            verify = str(int(self.hunt.oracle == "lld" and self.rng.random() < 0.03))
            files = self.link(self.hunt.bin / "ld.ltod", "got", LTOD_VERIFY=verify)
            if not self.is_expected(files):
                command = shlex.join([*self.link_flags, *self.objects])
                (self.folder / "log").write_text("\n".join([*self.log, command, ""]))
                last = self.log[-1] if self.log else "the first link"
                return (
                    f"{self.folder} ({self.mix.name}): got/ is not want/ after {last}"
                )
            self.relinks += bool(self.log) and "failed" not in files
            self.edit()
        shutil.rmtree(self.folder)
        return None
