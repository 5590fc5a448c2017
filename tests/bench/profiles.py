"""Profile-guided links of Lua, and hot/cold splitting of any program."""

import random
import re
import time
from dataclasses import dataclass
from pathlib import Path

from contest import Contest, Figures
from programs import PROGRAMS
from series import Shelf
from tools import CC, LLVM, BenchmarkError, note, run, text_bytes

WORKLOAD = Path(__file__).with_name("workload.lua")
TRAINING_ROUNDS = 10
TIMED_ROUNDS = 20
TIMED_RUNS = 7
LARGE_BYTES = 100_000_000
# The converter cannot read DWARF 5 or a relocated program.
FOR_SAMPLING = ("-gdwarf-4", "-fdebug-info-for-profiling")
COMMON = ("-O2", "-flto=thin", "-fno-pic", "-DLUA_USE_LINUX")
LINKING = ("-no-pie", "-Wl,-E", "-lm", "-ldl")


@dataclass(frozen=True)
class Build:
    """Lua's objects, compiled with `flags`, which the link takes too."""

    folder: Path
    flags: tuple[str, ...]

    def link_words(self, output: Path) -> list[str]:
        objects = sorted(path.name for path in self.folder.glob("*.o"))
        return [CC, *COMMON[:2], *self.flags, *objects, *LINKING, "-o", str(output)]


class Kitchen:
    """Compiles and trains Lua once, with lld, and keeps the results."""

    def __init__(self, work: Path) -> None:
        self.home = work / "profiles"
        self.tree = self.home / "tree"
        if not self.tree.exists():
            self.home.mkdir(parents=True, exist_ok=True)
            PROGRAMS["lua"].unpack(work / "downloads", self.tree)

    def build(self, name: str, *flags: str) -> Build:
        folder = self.home / name
        if not folder.exists():
            note(f"compiling Lua for {name}")
            source = self.tree / "src"
            files = sorted(p.name for p in source.glob("*.c") if p.stem != "luac")
            run([CC, *COMMON, *flags, "-c", *files], source)
            staged = self.home / "staged"
            staged.mkdir(exist_ok=True)
            for path in source.glob("*.o"):
                path.rename(staged / path.name)
            staged.rename(folder)
        return Build(folder, flags)

    def train(self, build: Build, *recorder: str) -> None:
        program = build.folder / "lua"
        run([*build.link_words(program), "-fuse-ld=lld"], build.folder)
        run([*recorder, program, WORKLOAD, str(TRAINING_ROUNDS)], build.folder)

    def samples(self) -> Path:
        profile = self.home / "samples.txt"
        if not profile.exists():
            build = self.build("sampled", *FOR_SAMPLING, "-fno-lto")
            self.train(build, "perf", "record", "-e", "cpu-clock", "-F", "20000",
                       "-o", "perf.data")
            # Debian's create_llvm_prof garbles the names of inlined functions.
            run(["create_gcov", "--binary=lua", "--use_lbr=false", "--gcov=raw"]
                + ["--gcov_version=0x3430372a"], build.folder)
            run([LLVM / "llvm-profdata", "merge", "--sample", "--text", "raw",
                 "-o", profile], build.folder)
        return profile

    def counts(self, name: str, flags: tuple[str, ...], *earlier: Path) -> Path:
        profile = self.home / f"{name}.profdata"
        if not profile.exists():
            build = self.build(name, *flags)
            self.train(build)
            raw = list(build.folder.glob("*.profraw"))
            run([LLVM / "llvm-profdata", "merge", *raw, *earlier, "-o", profile])
        return profile

    def autofdo(self) -> Build:
        use = f"-fprofile-sample-use={self.samples()}"
        return self.build("AutoFDO", *FOR_SAMPLING, use)

    def guided_builds(self) -> list[Build]:
        first = self.counts("counting", ("-fprofile-generate",))
        again = (f"-fprofile-use={first}", "-fcs-profile-generate")
        second = self.counts("counting-again", again, first)
        return [
            self.build("plain"),
            self.autofdo(),
            self.build("PGO", f"-fprofile-use={first}"),
            self.build("CS-PGO", f"-fprofile-use={second}"),
        ]

    def large_profile(self) -> Path:
        """Lua's samples among those of a made-up fleet of other programs."""
        profile = self.home / "large.txt"
        if not profile.exists():
            rng = random.Random(1)
            parts = [self.samples().read_text()]
            size = 0
            while size < LARGE_BYTES:
                parts.append(made_up_function(len(parts), rng))
                size += len(parts[-1])
            profile.write_text("".join(parts))
        return profile


def made_up_function(number: int, rng: random.Random) -> str:
    def name(which: int) -> str:
        return f"_ZN5fleet7service16function{which:08}Ev"

    lines = []
    for offset in range(1, 60):
        call = f" {name(rng.randrange(number))}:1" if offset % 6 == 0 else ""
        lines.append(f" {offset}: {int(offset == 1)}{call}\n")
    return f"{name(number)}:1:1\n{''.join(lines)}"


def suits(shelf: Shelf) -> bool:
    """The guided builds are of Lua, with flags of their own."""
    return (shelf.program.name, shelf.variant) == ("lua", "thin")


def link_all(contest: Contest, build: Build, *extra: str) -> dict[str, Figures]:
    figures = {}
    for peer in contest.peers:
        words = [*build.link_words(peer.home / "lua"), *peer.flags(), *extra]
        figures[peer.name] = peer.measure([(words, build.folder)]).figures()
    contest.check_bytes("lua")
    return figures


def guided(contest: Contest) -> None:
    """The size and the run time of Lua under each kind of profile."""
    results = set()
    for build in Kitchen(contest.setup.work).guided_builds():
        # lld's cache would give the objects of PGO for CS-PGO.
        for peer in contest.peers:
            peer.reset()
        figures = link_all(contest, build)
        times: dict[str, list[float]] = {peer.name: [] for peer in contest.peers}
        for peer in contest.peers * TIMED_RUNS:
            start = time.perf_counter()
            results.add(run([peer.home / "lua", WORKLOAD, str(TIMED_ROUNDS)]))
            times[peer.name].append(time.perf_counter() - start)
        for peer in contest.peers:
            figures[peer.name]["best run s"] = min(times[peer.name])
            figures[peer.name]["text bytes"] = text_bytes(peer.home / "lua")
        contest.report(f"profile: {build.folder.name}", figures)
    if len(results) != 1:
        raise BenchmarkError(f"the builds of Lua disagree: {results}")


def large(contest: Contest, form: str) -> None:
    """Links with a 100 MB profile, and again after one function's samples change."""
    kitchen = Kitchen(contest.setup.work)
    build = kitchen.autofdo()
    changed = contest.setup.scratch / "changed.txt"
    original = kitchen.large_profile()
    entries = re.compile(r"(?m)^(luaH_\w+:\d+):\d+")
    text, changes = entries.subn(r"\1:5000", original.read_text(), 1)
    if not changes:
        raise BenchmarkError(f"{original} has no samples of Lua's tables")
    changed.write_text(text)
    for step, profile in (("cold", original), ("one function changed", changed)):
        if form != "text":
            converted = contest.setup.scratch / "large.afdo"
            run([LLVM / "llvm-profdata", "merge", "--sample", f"--{form}", profile,
                 "-o", converted])
            profile = converted
        figures = link_all(contest, build, f"-fprofile-sample-use={profile}")
        for own in figures.values():
            own["profile MB"] = profile.stat().st_size / 1e6
        contest.report(f"large {form} profile, {step}", figures)


def split_off_bytes(program: Path) -> int:
    symbols = run([LLVM / "llvm-nm", "--print-size", "--radix=d", program])
    sizes = re.findall(r"(?m)^\d+ (\d+) \w \S+\.cold\.\d+$", symbols)
    return sum(map(int, sizes))


def splitting(contest: Contest) -> None:
    """Text and cold sizes with hot/cold splitting off, and at each threshold."""
    for threshold in (None, *range(5)):
        flag = f"-Wl,-mllvm,-hot-cold-split,-mllvm,-hotcoldsplit-threshold={threshold}"
        figures = {}
        for peer in contest.peers:
            extra = [] if threshold is None else [flag]
            figures[peer.name] = {
                "wall s": contest.link_with(peer, contest.main, *extra).wall_s,
                "text bytes": text_bytes(peer.output(contest.main)),
                "cold bytes": split_off_bytes(peer.output(contest.main)),
            }
        contest.check_bytes(contest.main.output)
        setting = "off" if threshold is None else f"threshold {threshold}"
        contest.report(f"hot/cold splitting, {setting}", figures)
