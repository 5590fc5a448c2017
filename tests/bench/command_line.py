"""Compares ltod with lld and LLVMgold on programs from Debian's source packages.

docs/performance.md describes the scenarios and what each figure counts.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import chart
import farm
import peers
import profiles
import scenarios
import shapes
import stress
import suite
from contest import Contest, Setup
from generated import Generated
from usage import adopt_orphans
from programs import PROGRAMS, SMALL, VARIANTS, Program
from results import BASELINE, Results
from series import Shelf, Step
from tools import SOURCE, BenchmarkError

RELINKS = ("cold", "unchanged", "patches", "edits")
STRESS = {
    "at-once": stress.at_once,
    "long-life": stress.long_life,
    "full-store": stress.full_store,
}
PROFILES: dict[str, Callable[[Contest], None]] = {
    "profiles": profiles.guided,
    "large-profile": lambda contest: profiles.large(contest, "extbinary"),
    "large-text-profile": lambda contest: profiles.large(contest, "text"),
}
SCENARIOS = (*RELINKS, "project", "suite", "farm", "splitting", *PROFILES, *STRESS,
             *shapes.SCENARIOS)


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                choices = ", ".join(known)
                raise argparse.ArgumentTypeError(f"{name} is not one of {choices}")
        return text.split(",")

    return parse


def programs_from(text: str) -> list[Program]:
    return [
        Generated(int(name)) if name.isdigit() and int(name) > 0
        else PROGRAMS[names_from(PROGRAMS)(name)[0]]
        for name in text.split(",")
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--programs", type=programs_from, default=",".join(p.name for p in SMALL),
        help=f"any of {','.join(PROGRAMS)}, or a number of modules to generate")
    for option, known, default in (
        ("--scenarios", SCENARIOS, (*RELINKS, "project")),
        ("--variants", VARIANTS, ("thin", "thin-g")),
        ("--peers", peers.NAMES, ("ltod", "lld")),
    ):
        add(option, type=names_from(known), default=",".join(default),
            help=f"any of {','.join(known)}")
    add("--edits", type=int, default=20, help="how many edits to replay")
    add("--seed", type=int, default=1, help="chooses the edits")
    add("--verify", action="store_true", help="set LTOD_VERIFY=1")
    add("--prepare", action="store_true", help="download and compile, but do not link")
    add("--bin", type=Path, default=SOURCE / "build/bin", help="where ltod is")
    add("--earlier-bin", type=Path, help=f"where the peer {peers.EARLIER} is")
    add("--work", type=Path, default=SOURCE / "build/bench",
        help="keeps the sources and compiled objects")
    add("--results", type=Path, default=Path("results"),
        help="gets JSON, Markdown and SVG; relative to --work")
    return parser.parse_args()


def prepare(setup: Setup, shelf: Shelf, chosen: list[str]) -> dict[str, list[Step]]:
    """The series that the scenarios need. `start` is the one for the cold link."""
    series = {}
    if not STRESS.keys().isdisjoint(chosen):
        series["stress"] = shelf.edits(setup.seed, stress.AT_ONCE - 1)
    if "patches" in chosen:
        series["patches"] = shelf.patches()
    if "farm" in chosen:
        series["farm"] = shelf.edits(setup.seed, 1)
    series["edits"] = shelf.edits(setup.seed, setup.edits if "edits" in chosen else 0)
    series["start"] = series.get("patches", series["edits"])
    return series


@contextmanager
def new_contest(setup: Setup, shelf: Shelf, start: Step) -> Iterator[Contest]:
    with ExitStack() as stack:
        entrants = [stack.enter_context(setup.peer(name, name)) for name in setup.peers]
        contest = Contest(setup, shelf, entrants)
        contest.start_at(start)
        yield contest


def run_scenarios(setup: Setup, shelf: Shelf, chosen: list[str]) -> None:
    series = prepare(setup, shelf, chosen)
    start = series["start"][0]
    if not set(RELINKS).isdisjoint(chosen):
        with new_contest(setup, shelf, start) as contest:
            scenarios.cold(contest)
            if "unchanged" in chosen:
                scenarios.unchanged(contest)
            for name in ("patches", "edits"):
                if name in chosen:
                    scenarios.replay(contest, name, series[name])
    for name in chosen:
        with new_contest(setup, shelf, start) as contest:
            if name == "project" and len(shelf.program.links) > 1:
                scenarios.project(contest)
            elif name == "suite" and shelf.program.name == "git":
                suite.git_suite(contest)
            elif name == "farm":
                farm.compare(contest, series["farm"])
            elif name == "splitting":
                profiles.splitting(contest)
            elif name in PROFILES and profiles.suits(shelf):
                PROFILES[name](contest)
            elif name in shapes.SCENARIOS:
                shapes.SCENARIOS[name](contest)
            elif name in STRESS:
                STRESS[name](contest, series["stress"])


def main() -> None:
    options = parse_arguments()
    work = options.work.resolve()
    results = Results(work / options.results)
    names = list(dict.fromkeys([*options.peers, BASELINE]))
    earlier = options.earlier_bin and options.earlier_bin.resolve()
    setup = Setup(work, options.bin.resolve(), names, options.seed, options.edits,
                  options.verify, earlier, results)
    shelves = [Shelf(work, p, v) for p in options.programs for v in options.variants]
    try:
        for shelf in shelves:
            prepare(setup, shelf, options.scenarios)
        if options.prepare:
            return
        adopt_orphans()
        for shelf in shelves:
            run_scenarios(setup, shelf, options.scenarios)
    except BenchmarkError as error:
        sys.exit(f"benchmark: {error}")
    shutil.rmtree(setup.scratch)
    (results.directory / "speed.svg").write_text(chart.svg(results.rows.values()))
    print(f"Tables and a chart are in {results.directory}")
