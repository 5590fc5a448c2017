"""One program and variant, linked by several linkers turn by turn."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from meter import Usage
from peers import Peer
from programs import Link
from results import Results, Row
from series import Shelf, Step
from tools import BenchmarkError

Figures = dict[str, float]


@dataclass(frozen=True)
class Setup:
    work: Path
    bin_dir: Path
    peers: Sequence[str]
    seed: int
    edits: int
    verify_every: int  # 0 turns verification off.
    results: Results

    @property
    def scratch(self) -> Path:
        return self.work / f"run-{os.getpid()}"

    @contextmanager
    def peer(self, name: str, home: str) -> Iterator[Peer]:
        """A linker with an empty cache. Its daemon is stopped afterwards."""
        peer = Peer(name, self.scratch / home, self.bin_dir, self.verify_every > 0)
        peer.reset()
        try:
            yield peer
        finally:
            peer.stop()


class Contest:
    def __init__(self, setup: Setup, shelf: Shelf, peers: list[Peer]) -> None:
        self.setup = setup
        self.shelf = shelf
        self.peers = peers
        self.main = shelf.program.links[0]
        self.inputs = setup.scratch / "inputs"
        self.staged: dict[str, str] = {}
        self.turns = 0

    def start_at(self, step: Step) -> bool:
        """Makes the first step of a series current; says whether that changed it."""
        if self.staged == step.files:
            return False
        shutil.rmtree(self.inputs, ignore_errors=True)
        self.staged = {}
        self.advance(step)
        return True

    def advance(self, step: Step) -> None:
        self.shelf.stage(step, self.inputs)
        self.staged.update(step.files)

    def link_with(self, peer: Peer, link: Link, *extra: str) -> Usage:
        command = peer.command(link, self.shelf.variant, self.inputs, *extra)
        return peer.measure([command])

    def turn(self, link: Link) -> dict[str, Usage]:
        """Every linker links once, and a different one goes first each time."""
        first = self.turns % len(self.peers)
        self.turns += 1
        order = self.peers[first:] + self.peers[:first]
        return {peer.name: self.link_with(peer, link) for peer in order}

    def check_against_clean_link(self, link: Link, after: str) -> None:
        for peer in filter(lambda peer: peer.has_daemon, self.peers):
            with self.setup.peer(peer.name, "clean") as clean:
                self.link_with(clean, link)
            if not filecmp.cmp(peer.output(link), clean.output(link), shallow=False):
                raise BenchmarkError(
                    f"after {after}, {peer.output(link)} differs from a clean link, "
                    f"{clean.output(link)}"
                )

    def report(
        self,
        scenario: str,
        figures: Mapping[str, Figures],
        steps: Sequence[tuple[str, Mapping[str, Usage]]] = (),
    ) -> None:
        if self.setup.verify_every:
            scenario += ", verified"  # These times are not those of real links.
        subject = (scenario, self.shelf.program.name, self.shelf.variant)
        self.setup.results.add([
            Row(*subject, peer, own, [(n, turn[peer].wall_s) for n, turn in steps])
            for peer, own in figures.items()
        ])
