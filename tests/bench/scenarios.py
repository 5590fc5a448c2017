"""The links that a developer waits for: cold, unchanged, and after changes."""

import os
import statistics

from contest import Contest, Figures
from edits import shows_mark
from usage import Command, Meter, Usage
from peers import Peer
from results import BASELINE, TIME
from series import Step
from tools import BenchmarkError, disk_bytes, note, text_bytes

UNCHANGED_REPEATS = 9


def cold(contest: Contest) -> None:
    """An empty cache and no daemon. It also warms the caches for what follows."""
    turn = contest.turn(contest.main)
    figures = {}
    for peer in contest.peers:
        figures[peer.name] = turn[peer.name].figures()
        figures[peer.name][".text KB"] = text_bytes(peer.output(contest.main)) / 1e3
    contest.report("cold", figures)


def project(contest: Contest) -> None:
    """All executables, one after another, from an empty cache."""
    links = contest.shelf.program.links
    steps = [(link.output, contest.turn(link)) for link in links]
    figures = {
        peer.name: Usage.total([turn[peer.name] for _, turn in steps]).figures()
        for peer in contest.peers
    }
    contest.report("project", figures, steps)


def native_link(contest: Contest, ltod: Peer) -> Command:
    """The floor of a relink: lld, given the objects that LTO makes."""
    kept = ltod.home / "kept"
    kept.mkdir()
    link = contest.main
    contest.link_with(ltod, link, f"-Wl,-plugin-opt=obj-path={kept}/o")
    objects = sorted(kept.iterdir(), key=lambda path: int(path.name[1:] or 0))
    (kept / "list").write_text("\n".join(path.name for path in objects))
    return [link.driver, "-fuse-ld=lld", "@list", *link.flags], kept


def unchanged(contest: Contest) -> None:
    floors = [native_link(contest, p) for p in contest.peers if p.name == "ltod"]
    turns = []
    for _ in range(UNCHANGED_REPEATS):
        turns.append(contest.turn(contest.main))
        if floors:
            turns[-1]["native linker"] = Meter().measure(floors, os.environ)
    figures = {
        name: {
            TIME: statistics.median(turn[name].wall_s for turn in turns),
            "CPU s": statistics.mean(turn[name].cpu_s for turn in turns),
        }
        for name in turns[0]
    }
    contest.report("unchanged", figures)


def replay_figures(peer: Peer, turns: list[dict[str, Usage]]) -> Figures:
    own = [turn[peer.name] for turn in turns]
    walls = [usage.wall_s for usage in own]
    figures = {
        "relinks": len(walls),
        TIME: sum(walls),
        "median s": statistics.median(walls),
        "worst s": max(walls),
        "CPU s": Usage.total(own).cpu_s,
        "cache MB": disk_bytes(peer.cache) / 1e6 if peer.cache.exists() else 0,
    }
    if peer.name != BASELINE:
        shares = [turn[peer.name].wall_s / turn[BASELINE].wall_s for turn in turns]
        figures["slower than lld"] = sum(share > 1 for share in shares)
        figures["worst share of lld's time"] = max(shares)
    return figures


def check_step(contest: Contest, step: Step) -> None:
    for peer in contest.peers:
        if step.mark and not shows_mark(peer.output(contest.main), step.mark):
            raise BenchmarkError(f"{peer.name} left out the edit at {step.name}")


def replay(contest: Contest, scenario: str, series: list[Step]) -> None:
    if len(series) < 2:
        return
    if contest.start_at(series[0]):
        contest.turn(contest.main)
    steps = []
    for step in series[1:]:
        contest.advance(step)
        turn = contest.turn(contest.main)
        steps.append((step.name, turn))
        times = (f"{peer.name} {turn[peer.name].wall_s:.3f}" for peer in contest.peers)
        note(f"  {step.name}: {', '.join(times)}")
        check_step(contest, step)
    turns = [turn for _, turn in steps]
    figures = {peer.name: replay_figures(peer, turns) for peer in contest.peers}
    contest.report(scenario, figures, steps)
