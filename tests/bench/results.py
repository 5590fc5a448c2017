"""The figures of a run: printed as they come, and kept as JSON and Markdown."""

import json
import os
import platform
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from tools import CORES

BASELINE = "lld"
TIME = "wall s"
RATIO = "speed, lld = 1"


@dataclass(frozen=True)
class Row:
    scenario: str
    program: str
    variant: str
    peer: str
    figures: dict[str, float]
    steps: list[tuple[str, float]]  # The wall time of each link, by name.

    def key(self) -> tuple[str, str, str, str]:
        return self.scenario, self.program, self.variant, self.peer


def number(value: float | None) -> str:
    if value is None:
        return ""
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:#.3g}".rstrip(".")


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if "model name" in line)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    model = next(models, platform.machine())
    return f"{CORES} cores of {model}, {memory:.0f} GiB, {system}"


class Results:
    """A new figure replaces the same one from an earlier run, and keeps the rest."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        path = directory / "results.json"
        known = json.loads(path.read_text())["rows"] if path.exists() else []
        self.rows = {row.key(): row for row in (Row(**fields) for fields in known)}

    def add(self, rows: list[Row]) -> None:
        """Takes the rows of linkers that ran turn by turn, and compares them."""
        base = next((row for row in rows if row.peer == BASELINE), None)
        for row in rows:
            if base:
                row.figures[RATIO] = base.figures[TIME] / row.figures[TIME]
            self.rows[row.key()] = row
            figures = (f"{name} {number(value)}" for name, value in row.figures.items())
            print(f"{' '.join(row.key())}: {'; '.join(figures)}", flush=True)
        self.directory.mkdir(parents=True, exist_ok=True)
        kept = {"machine": machine(), "rows": [asdict(r) for r in self.rows.values()]}
        (self.directory / "results.json").write_text(json.dumps(kept, indent=1))
        (self.directory / "results.md").write_text(self.markdown())

    def markdown(self) -> str:
        scenarios: dict[str, list[Row]] = {}
        for row in self.rows.values():
            scenarios.setdefault(row.scenario, []).append(row)
        parts = [f"Measured on {machine()}.\n"]
        for scenario, rows in scenarios.items():
            parts += [f"## {scenario}\n", table(rows), *means(rows)]
        return "\n".join(parts)


def table(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row.figures))
    lines = [["Program", "Variant", "Linker", *columns]]
    lines.append(["---"] * 3 + ["--:"] * len(columns))
    for row in rows:
        lines.append([*row.key()[1:], *(number(row.figures.get(c)) for c in columns)])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def means(rows: list[Row]) -> list[str]:
    groups: dict[tuple[str, str], dict[str, float]] = {}
    for row in rows:
        if row.peer.startswith("ltod") and RATIO in row.figures:
            group = groups.setdefault((row.peer, row.variant), {})
            group[row.program] = row.figures[RATIO]
    return [
        f"{peer}, {variant}: {statistics.geometric_mean(ratios.values()):.2f}x lld, "
        f"the geometric mean over {', '.join(ratios)}.\n"
        for (peer, variant), ratios in groups.items()
        if len(ratios) > 1
    ]
