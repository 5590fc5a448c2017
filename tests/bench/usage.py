"""Measures commands together with every process that they leave running.

The benchmark adopts orphans, so a daemon that a link starts, its workers, and
the process that mold forks all stay its descendants and are all counted.
"""

import contextlib
import ctypes
import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import CORES, BenchmarkError

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_INTERVAL_S = 0.25
SETTLE_INTERVAL_S = 0.04
TICKS_PER_S = os.sysconf("SC_CLK_TCK")

Command = tuple[Sequence[str], Path]  # The words and the directory.


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_bytes: int

    @staticmethod
    def total(parts: Sequence["Usage"]) -> "Usage":
        return Usage(
            sum(part.wall_s for part in parts),
            sum(part.cpu_s for part in parts),
            max(part.peak_bytes for part in parts),
        )

    def figures(self) -> dict[str, float]:
        return {
            "wall s": self.wall_s,
            "CPU s": self.cpu_s,
            "cores busy %": 100 * self.cpu_s / self.wall_s / CORES,
            "peak MB": self.peak_bytes / 1e6,
        }


def adopt_orphans() -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise BenchmarkError("cannot adopt the processes that links leave behind")


def descendants(strangers: Iterable[int] = ()) -> dict[int, float]:
    """The CPU time, with reaped children, of each one outside the given trees."""
    children: dict[int, list[tuple[int, float]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            cpu_s = sum(map(int, fields[11:15])) / TICKS_PER_S
            children.setdefault(int(fields[1]), []).append((int(name), cpu_s))
    found = {}
    skipped = set(strangers)
    queue = list(children.get(os.getpid(), []))
    for pid, cpu_s in queue:
        if pid not in skipped:
            found[pid] = cpu_s
            queue += children.get(pid, [])
    return found


def memory_bytes(pid: int) -> int:
    """The proportional set size, which counts a shared page once over all."""
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                return int(line.split()[1]) * 1024
    return 0


def reaped_cpu_s() -> float:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Meter:
    """Measures the links of one linker, and knows what they left running."""

    def __init__(self) -> None:
        self.residents: set[int] = set()

    def measure(self, commands: Sequence[Command], env: Mapping[str, str]) -> Usage:
        """Runs all commands at once. The wall time ends with the last of them."""
        strangers = set(descendants(self.residents))
        before_s = self.cpu_s(strangers)
        peaks = [0]
        done = threading.Event()

        def sample() -> None:
            while not done.wait(SAMPLE_INTERVAL_S):
                peaks.append(sum(map(memory_bytes, descendants(strangers))))

        sampler = threading.Thread(target=sample)
        sampler.start()
        try:
            wall_s = run_together(commands, env)
        finally:
            done.set()
            sampler.join()
        cpu_s = self.settled_cpu_s(strangers) - before_s
        self.residents = set(descendants(strangers))
        peaks.append(sum(map(memory_bytes, self.residents)))
        return Usage(wall_s, cpu_s, max(peaks))

    @staticmethod
    def cpu_s(strangers: set[int]) -> float:
        return reaped_cpu_s() + sum(descendants(strangers).values())

    def settled_cpu_s(self, strangers: set[int]) -> float:
        """Waits out background work, so that it slows no other linker's turn."""
        last_s = -1.0
        while (now_s := self.cpu_s(strangers)) != last_s:
            last_s = now_s
            time.sleep(SETTLE_INTERVAL_S)
        return now_s


def run_together(commands: Sequence[Command], env: Mapping[str, str]) -> float:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        processes = [
            subprocess.Popen(words, cwd=cwd, env=env, stdout=log, stderr=log)
            for words, cwd in commands
        ]
        statuses = [process.wait() for process in processes]
        wall_s = time.perf_counter() - start
        if any(statuses):
            log.seek(0)
            output = log.read(4000).decode(errors="replace")
            raise BenchmarkError(f"a link in {commands[0][1]} failed:\n{output}")
    return wall_s
