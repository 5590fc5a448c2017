"""Series of compiled states of a program, prepared once so that a run only links.

A series starts with all inputs of the program's links. Each later step holds
the inputs that one patch or edit changed.
"""

import hashlib
import itertools
import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import debian
import edits
from programs import VARIANTS, Program
from tools import BenchmarkError, note, run

MOST_REJECTED_EDITS = 100


@dataclass(frozen=True)
class Step:
    name: str
    files: dict[str, str]  # The digest of each path that changed.
    mark: int | None = None


class Tree:
    """A program's sources and what they compile to."""

    def __init__(self, work: Path, program: Program, variant: str) -> None:
        self.program = program
        self.variant = variant
        self.blobs = work / "blobs"
        # Always the same path, because CMake's builds put it into the bitcode.
        self.path = work / "tree" / program.name
        self.digests: dict[str, str] = {}
        shutil.rmtree(self.path, ignore_errors=True)
        for folder in (self.path.parent, self.blobs):
            folder.mkdir(parents=True, exist_ok=True)
        self.patches = program.unpack(work / "downloads", self.path)

    def changes(self) -> dict[str, str]:
        """Compiles, and keeps the inputs that differ from those of the last call."""
        self.program.compile(self.path, self.variant)
        changed = {}
        for name in {f for link in self.program.links for f in link.files(self.path)}:
            data = (self.path / name).read_bytes()
            digest = hashlib.sha256(data).hexdigest()
            if self.digests.get(name) != digest:
                (self.blobs / digest).write_bytes(data)
                changed[name] = self.digests[name] = digest
        return changed

    def try_edit(self, edit: edits.Edit) -> bool:
        """Keeps the edit only if its code reaches the linked program."""
        source = self.path / edit.file
        before = source.read_bytes()
        edit.apply(self.path)
        if not self.program.has_dead_code or self.reaches_program(edit):
            return True
        source.write_bytes(before)
        return False

    def reaches_program(self, edit: edits.Edit) -> bool:
        link = self.program.links[0]
        try:
            self.program.compile(self.path, self.variant)
        except BenchmarkError:
            return False  # What looked like a function's body was not one.
        # Without optimization this is quick, and still drops dead functions.
        run(
            [link.driver, *VARIANTS[self.variant], "-fuse-ld=lld", "-o", "probe"]
            + [*link.files(self.path), *link.flags]
            + ["-Wl,--lto-O0,--lto-CGO0,--strip-debug,--thinlto-cache-dir=probes"],
            self.path,
        )
        return edits.shows_mark(self.path / "probe", edit.mark)


def patch_steps(tree: Tree) -> Iterator[Step]:
    yield Step("upstream", tree.changes())
    for patch in tree.patches:
        debian.apply(patch, tree.path)
        # A build would not link again after a patch that changes no input.
        if changed := tree.changes():
            yield Step(patch.name, changed)


def choose_edits(tree: Tree, seed: int, record: Path) -> Iterator[edits.Edit]:
    """Applies edits one by one. All variants get the ones that `record` holds."""
    known = json.loads(record.read_text()) if record.exists() else {}
    rejected = 0
    for number, edit in enumerate(edits.candidates(tree.program, tree.path, seed)):
        if str(number) not in known:
            known[str(number)] = tree.try_edit(edit)
            record.write_text(json.dumps(known))
        elif known[str(number)]:
            edit.apply(tree.path)
        rejected = 0 if known[str(number)] else rejected + 1
        if rejected > MOST_REJECTED_EDITS:
            raise BenchmarkError(f"no edit of {tree.program.name} reaches its code")
        if not rejected:
            yield edit


def edit_steps(tree: Tree, seed: int, record: Path) -> Iterator[Step]:
    for patch in tree.patches:
        debian.apply(patch, tree.path)
    yield Step("patched", tree.changes())
    for edit in choose_edits(tree, seed, record):
        yield Step(f"{edit.file}:{edit.line}", tree.changes(), edit.mark)


@dataclass(frozen=True)
class Shelf:
    """The prepared series of one program and variant."""

    work: Path
    program: Program
    variant: str

    def patches(self) -> list[Step]:
        """The upstream release, then each of Debian's patches."""
        return self.load("patches") or self.save("patches", patch_steps(self.tree()))

    def edits(self, seed: int, count: int) -> list[Step]:
        """The release with all patches, then `count` edits."""
        name = f"edits-{seed}"
        steps = self.load(name)
        if len(steps) <= count:
            record = self.work / "series" / f"{self.program.name}-{name}.json"
            made = edit_steps(self.tree(), seed, record)
            steps = self.save(name, itertools.islice(made, count + 1))
        return steps[:count + 1]

    def stage(self, step: Step, directory: Path) -> None:
        """Writes the step's files, as a compiler would have."""
        for name, digest in step.files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).unlink(missing_ok=True)
            shutil.copyfile(self.work / "blobs" / digest, directory / name)

    def tree(self) -> Tree:
        return Tree(self.work, self.program, self.variant)

    def path(self, name: str) -> Path:
        return self.work / "series" / f"{self.program.name}-{self.variant}-{name}.json"

    def load(self, name: str) -> list[Step]:
        if not self.path(name).exists():
            return []
        return [Step(**step) for step in json.loads(self.path(name).read_text())]

    def save(self, name: str, made: Iterator[Step]) -> list[Step]:
        self.path(name).parent.mkdir(exist_ok=True)
        steps = []
        for step in made:
            note(f"compiled {self.program.name} {self.variant}: {step.name}")
            steps.append(step)
        self.path(name).write_text(json.dumps([asdict(step) for step in steps]))
        return steps
