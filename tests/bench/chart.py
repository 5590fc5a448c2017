"""Draws ltod's speed beside lld's as an SVG bar chart."""

from collections.abc import Iterable
from xml.etree import ElementTree

from results import RATIO, TIME, Row, number

TITLES = {
    "edits": "Relinks after one-function edits",
    "patches": "Relinks after Debian's patches",
    "unchanged": "Relink with nothing changed",
    "project": "All executables, empty cache",
    "cold": "One link, empty cache",
}
VARIANT_LABELS = {"thin": "", "thin-g": " -g", "full": " full", "full-g": " full -g"}
WIDTH = 720
LEFT = 150
LONGEST_BAR = 400
LINE = 20
INK = "#24292f"


class Drawing:
    def __init__(self) -> None:
        self.root = ElementTree.Element(
            "svg",
            {"font-family": "sans-serif", "font-size": "13"},
            xmlns="http://www.w3.org/2000/svg",
        )
        ElementTree.SubElement(self.root, "rect", width="100%", height="100%").set(
            "fill", "white"
        )

    def text(self, x: float, y: float, text: str, style: str = "") -> None:
        element = ElementTree.SubElement(
            self.root, "text", x=f"{x:.0f}", y=f"{y:.0f}", fill=INK, style=style
        )
        element.text = text

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        place = {"x": x, "y": y, "width": width, "height": height}
        attributes = {name: f"{value:.1f}" for name, value in place.items()}
        ElementTree.SubElement(self.root, "rect", attributes, fill=fill)


def draw_bar(drawing: Drawing, row: Row, y: float, scale: float) -> None:
    ratio, wall_s = row.figures[RATIO], row.figures[TIME]
    label = row.program + VARIANT_LABELS[row.variant]
    drawing.text(LEFT - 8, y, label, "text-anchor:end")
    drawing.box(LEFT, y - 12, ratio * scale, 15, "#4c8dd6")
    drawing.box(LEFT + scale, y - 14, 1.5, LINE, INK)
    times = f"{ratio:.1f}x ({number(wall_s)} s, lld {number(wall_s * ratio)} s)"
    drawing.text(LEFT + max(ratio, 1) * scale + 6, y, times)


def svg(all_rows: Iterable[Row]) -> str:
    rows = [
        row
        for row in all_rows
        if row.peer == "ltod" and row.scenario in TITLES and RATIO in row.figures
    ]
    scale = LONGEST_BAR / max([1, *(row.figures[RATIO] for row in rows)])
    drawing = Drawing()
    y = 24
    drawing.text(12, y, "ltod's speed. The dark line is lld with its ThinLTO cache.")
    for scenario, title in TITLES.items():
        if group := [row for row in rows if row.scenario == scenario]:
            y += LINE + 10
            drawing.text(12, y, title, "font-weight:bold")
        for row in group:
            y += LINE
            draw_bar(drawing, row, y, scale)
    drawing.root.attrib.update(width=str(WIDTH), height=str(y + LINE))
    ElementTree.indent(drawing.root)
    return ElementTree.tostring(drawing.root, encoding="unicode") + "\n"
