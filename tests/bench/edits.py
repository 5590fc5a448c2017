"""Seeded edits: each inserts lines of code into one function of one file."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from programs import Program

# The line that opens a function's body, in the styles of these programs.
BODY = re.compile(rb"^(\{|[A-Za-z].*\)( const)? \{)\s*$")
DATA = re.compile(rb"\b(struct|union|enum|class|namespace)\b[^(]*$|=\s*$|constexpr")


@dataclass(frozen=True)
class Edit:
    file: str
    line: int  # The new lines follow this one.
    mark: int  # A constant in the new code, by which a program shows the edit.

    def apply(self, tree: Path) -> None:
        lines = (tree / self.file).read_bytes().splitlines(keepends=True)
        code = (
            "  {\n"
            f"    volatile unsigned edited = {self.mark}u;\n"
            "    if (edited == 0)\n"
            "      __builtin_trap();\n"
            "  }\n"
        )
        lines.insert(self.line, code.encode())
        (tree / self.file).write_bytes(b"".join(lines))


def shows_mark(program: Path, mark: int) -> bool:
    """Whether the code holds the constant, as x86-64 spells it."""
    return mark.to_bytes(4, "little") in program.read_bytes()


def body_lines(source: Path) -> list[int]:
    lines = source.read_bytes().splitlines()
    return [
        number + 1
        for number, line in enumerate(lines)
        if BODY.match(line) and not DATA.search(lines[number - 1] + line[:-1])
    ]


def candidates(program: Program, tree: Path, seed: int) -> Iterator[Edit]:
    """Picks a file at random, then a function of the file as it is by then."""
    choose = random.Random(seed)
    files = sorted(path for glob in program.sources for path in tree.glob(glob))
    while True:
        source = choose.choice(files)
        if lines := body_lines(source):
            mark = choose.randrange(1 << 28, 1 << 31)
            yield Edit(str(source.relative_to(tree)), choose.choice(lines), mark)
