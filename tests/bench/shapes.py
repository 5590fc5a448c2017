"""Links of other shapes than a program's own."""

import random
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path

from contest import Contest, Figures
from programs import VARIANTS, Link
from results import TIME
from tools import AR, CC, run
from usage import Usage

REPEATS = 9
COLD_REPEATS = 5
DATA_BYTES = 100_000_000


def medians(turns: list[dict[str, Usage]]) -> dict[str, Figures]:
    return {
        name: {TIME: statistics.median(turn[name].wall_s for turn in turns)}
        for name in turns[0]
    }


def median_of_relinks(contest: Contest, scenario: str, link: Link) -> None:
    contest.turn(link)
    contest.report(scenario, medians([contest.turn(link) for _ in range(REPEATS)]))


def compile_into_inputs(contest: Contest, text: str, flags: Sequence[str]) -> None:
    (contest.inputs / "shape.c").write_text(text)
    run([CC, *flags, "-c", "shape.c"], contest.inputs)


def extract(archive: Path) -> list[Path]:
    folder = archive.with_suffix(".members")
    folder.mkdir()
    run([AR, "x", archive], folder)
    return sorted(folder.iterdir())


def thin_archive(contest: Contest) -> None:
    """An unchanged -r link of a thin archive, as in the Linux kernel."""
    members = []
    for name in contest.main.files(contest.inputs):
        path = contest.inputs / name
        members += extract(path) if path.suffix == ".a" else [path]
    run([AR, "cDPrST", "thin.a", *members], contest.inputs)
    (contest.inputs / "script").write_text("SECTIONS { .text : { *(.text.*) } }")
    flags = ("-r", "-Wl,-T,script,--whole-archive,thin.a,--no-whole-archive")
    compile_into_inputs(contest, "", [])
    median_of_relinks(contest, "thin-archive", Link("all.o", ("shape.o",), flags))


def no_bitcode(contest: Contest) -> None:
    compile_into_inputs(contest, "int main(void) { return 0; }", [])
    median_of_relinks(contest, "no-bitcode", Link("native", ("shape.o",)))


def large_data(contest: Contest) -> None:
    """A cold link of one module that embeds random bytes."""
    (contest.inputs / "data").write_bytes(random.Random(1).randbytes(DATA_BYTES))
    text = """const unsigned char data[] = {\n#embed "data"\n};
              int main(int n, char **v) { return data[n]; }"""
    compile_into_inputs(contest, text, VARIANTS[contest.shelf.variant])
    turns = []
    for _ in range(COLD_REPEATS):
        for peer in contest.peers:
            peer.reset()
        turns.append(contest.turn(Link("embedding", ("shape.o",))))
    contest.report("large-data", medians(turns))


def check_out(contest: Contest, tree: Path, folder: str, is_absolute: bool) -> Link:
    checkout = contest.inputs / folder
    shutil.copytree(tree / "src", checkout, ignore=shutil.ignore_patterns("*.[ao]"))
    (checkout / "luac.c").unlink()
    sources = [str(p) if is_absolute else p.name for p in sorted(checkout.glob("*.c"))]
    flags = [*VARIANTS[contest.shelf.variant], "-ffile-compilation-dir=."]
    run([CC, *flags, "-DLUA_USE_LINUX", "-c", *sources], checkout)
    return Link(f"lua-{folder}", (f"{folder}/*.o",), contest.main.flags)


def checkouts(contest: Contest) -> None:
    """The first link in a second checkout of Lua, after one in the first."""
    if contest.shelf.program.name != "lua":
        return
    tree = contest.shelf.tree()
    tree.changes()
    for kind in ("relative", "absolute"):
        for peer in contest.peers:
            peer.reset()
        for folder in (f"{kind}-1", f"{kind}-2"):
            link = check_out(contest, tree.path, folder, kind == "absolute")
            turn = contest.turn(link)
        figures = {name: own.figures() for name, own in turn.items()}
        contest.report(f"checkouts, {kind} paths", figures)


SCENARIOS = {
    "thin-archive": thin_archive,
    "no-bitcode": no_bitcode,
    "large-data": large_data,
    "checkouts": checkouts,
}
