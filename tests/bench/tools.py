"""Where the toolchain is, and how the untimed steps run it."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
LLVM = Path("/usr/lib/llvm-22/bin")
CC = "clang-22"
CXX = "clang++-22"
AR = str(LLVM / "llvm-ar")
CORES = len(os.sched_getaffinity(0))


class BenchmarkError(Exception):
    """A step failed, or a link gave a wrong result."""


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Returns what the command prints, or fails with the end of its output."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        words = " ".join(map(str, command))[:300]
        output = result.stdout[-2000:] + result.stderr[-2000:]
        raise BenchmarkError(f"`{words}` failed:\n{output}")
    return result.stdout


def text_bytes(program: Path) -> int:
    """The size of the program's code, in .text and the sections split off it."""
    rows = map(str.split, run([LLVM / "llvm-size", "-A", program]).splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def disk_bytes(directory: Path) -> int:
    return int(run(["du", "--summarize", "--block-size=1", directory]).split()[0])
