"""The daemon under load: many links at once, a long life, and a full store."""

import hashlib
import json
import os
import statistics

from contest import Contest
from usage import Command, memory_bytes, run_together
from peers import Peer
from results import TIME
from series import Step

AT_ONCE = 56
LONG_LIFE_LINKS = 1000
STORE_ENTRIES = 1_000_000
LINKS_PER_FILE = 50_000  # Below the limit of common file systems.
START_REPEATS = 5


def every_state(contest: Contest, peer: Peer, series: list[Step]) -> list[Command]:
    """A link of the program as it is after each step, each in a folder of its own."""
    commands = []
    files: dict[str, str] = {}
    for number, step in enumerate(series):
        files.update(step.files)
        folder = peer.home / f"state-{number}"
        contest.shelf.stage(Step(step.name, files), folder)
        variant = contest.shelf.variant
        commands.append(peer.command(contest.main, variant, folder, "-o", "program"))
    return commands


def check_every_state(contest: Contest, series: list[Step]) -> None:
    for number in range(len(series)):
        contest.check_bytes(f"state-{number}/program")


def at_once(contest: Contest, series: list[Step]) -> None:
    figures = {
        peer.name: {"links": len(series)}
        | peer.measure(every_state(contest, peer, series)).figures()
        for peer in contest.peers
    }
    check_every_state(contest, series)
    contest.report("at-once", figures)


def long_life(contest: Contest, series: list[Step]) -> None:
    figures: dict[str, dict[str, float]] = {}
    for peer in filter(lambda peer: peer.has_daemon, contest.peers):
        commands = every_state(contest, peer, series)
        peer.measure(commands[:1])
        daemon = json.loads(peer.ltod("status", "--json"))["pid"]
        own = figures.setdefault(peer.name, {})
        for number in range(1, LONG_LIFE_LINKS + 1):
            run_together([commands[number % len(commands)]], peer.env)
            if number in (100, 250, 500, LONG_LIFE_LINKS):
                own[f"daemon MB after {number}"] = memory_bytes(daemon) / 1e6
    for command in every_state(contest, contest.oracle, series):
        run_together([command], contest.oracle.env)
    check_every_state(contest, series)
    contest.report("long-life", figures)


def fill_store(peer: Peer) -> None:
    """Adds names beside the real entries. Hard links keep the disk use small."""
    folder = peer.cache / "v1" / "objects"
    for number in range(STORE_ENTRIES):
        name = f"{folder}/{hashlib.sha256(str(number).encode()).hexdigest()}"
        if number % LINKS_PER_FILE == 0:
            original = name
            open(name, "x").close()
        else:
            os.link(original, name)


def start_time_s(contest: Contest, peer: Peer) -> float:
    """A link that starts the daemon and finds its result in the store."""
    walls = []
    for _ in range(START_REPEATS):
        peer.stop()
        command = peer.command(contest.main, contest.shelf.variant, contest.inputs)
        walls.append(peer.measure([command]).wall_s)
        contest.check_bytes(contest.main.output, [peer])
    return statistics.median(walls)


def full_store(contest: Contest, series: list[Step]) -> None:
    contest.start_at(series[0])
    contest.link_with(contest.oracle, contest.main)
    figures = {}
    for peer in filter(lambda peer: peer.has_daemon, contest.peers):
        contest.link_with(peer, contest.main)
        small_s = start_time_s(contest, peer)
        peer.stop()
        fill_store(peer)
        figures[peer.name] = {
            "entries": STORE_ENTRIES,
            TIME: start_time_s(contest, peer),
            "with a small store, s": small_s,
        }
    contest.report("full-store", figures)
