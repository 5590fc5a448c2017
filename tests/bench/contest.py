"""One program and variant, linked by several linkers turn by turn."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from usage import Usage
from peers import EARLIER, Peer
from programs import Link
from results import BASELINE, Results, Row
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
    verify: bool
    earlier_bin_dir: Path | None
    results: Results

    @property
    def scratch(self) -> Path:
        return self.work / f"run-{os.getpid()}"

    @contextmanager
    def peer(self, name: str, home: str) -> Iterator[Peer]:
        """A linker with an empty cache. Its daemon is stopped afterwards."""
        bin_dir = self.earlier_bin_dir if name.startswith(EARLIER) else self.bin_dir
        if not bin_dir:
            raise BenchmarkError(f"the peer {name} needs --earlier-bin")
        peer = Peer(name, self.scratch / home, bin_dir, self.verify)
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
        usages = {peer.name: self.link_with(peer, link) for peer in order}
        self.check_bytes(link.output)
        return usages

    @property
    def oracle(self) -> Peer:
        return next(peer for peer in self.peers if peer.name == BASELINE)

    def check_bytes(self, output: str, peers: Sequence[Peer] = ()) -> None:
        """ltod's last file of that name must be the one that lld wrote last."""
        want = self.oracle.home / output
        for peer in peers or self.peers:
            got = peer.home / output
            if peer.name == "ltod" and want.read_bytes() != got.read_bytes():
                raise BenchmarkError(f"{got} differs from lld's {want}")

    def report(
        self,
        scenario: str,
        figures: Mapping[str, Figures],
        steps: Sequence[tuple[str, Mapping[str, Usage]]] = (),
    ) -> None:
        if self.setup.verify:
            scenario += ", verified"  # These times are not those of real links.
        subject = (scenario, self.shelf.program.name, self.shelf.variant)
        self.setup.results.add([
            Row(*subject, peer, own, [(n, turn[peer].wall_s) for n, turn in steps])
            for peer, own in figures.items()
        ])
