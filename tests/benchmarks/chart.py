"""Figures beside their peers, as small bar charts. Each has its own scale, from zero."""

from math import ceil
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tests.benchmarks.figures import amount

COLUMNS, WIDTH, HEIGHT, MARGIN = 3, 310, 122, 20
NAME_WIDTH, BAR_WIDTH, ROW = 98, 128, 20
# It brings its own background, so it stays legible on a page whose theme is not the system's.
STYLE = """
text { font-family: sans-serif; font-size: 12px; fill: #262b36 }
.title { font-weight: bold }
.page { fill: #faf9f6 } .ours { fill: #2f62ab } .peer { fill: #a9adb6 }
.note { fill: #5c6370 } .missed { fill: #b53838 }
@media (prefers-color-scheme: dark) {
  text { fill: #d8dce4 }
  .page { fill: #171a21 } .ours { fill: #7aa5e0 } .peer { fill: #565d6d }
  .note { fill: #9aa1ae } .missed { fill: #e08585 }
}
"""


def chart(figures):
    charted = [figure for figure in figures if figure.charted]
    width, height = COLUMNS * WIDTH + MARGIN, ceil(len(charted) / COLUMNS) * HEIGHT + 2 * MARGIN + ROW
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", width=str(width))
    SubElement(svg, "style").text = STYLE
    _add(svg, "rect", "page", width=width, height=height, rx=8)
    for index, figure in enumerate(charted):
        row, column = divmod(index, COLUMNS)
        _panel(SubElement(svg, "g", transform=f"translate({MARGIN + column * WIDTH} {MARGIN + row * HEIGHT})"), figure)
    _add(svg, "text", "note", "Shorter is better. Each chart has its own scale.", x=MARGIN, y=height - MARGIN)
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _panel(group, figure):
    _add(group, "text", "title", figure.name, y=12)
    target = figure.target and f"target {figure.target}: {figure.verdict}"
    tone = "missed" if figure.verdict == "missed" else "note"
    _add(group, "text", tone, "; ".join(filter(None, (figure.ratio, target))), y=30)
    bars = {"Pupitre": figure.value} | {name: value for name, value in figure.peers.items() if value is not None}
    for row, (name, value) in enumerate(bars.items()):
        y, length = 40 + row * ROW, round(BAR_WIDTH * value / (max(bars.values()) or 1), 1)
        _add(group, "text", "name", name, y=y + 11)
        _add(group, "rect", "peer" if row else "ours", x=NAME_WIDTH, y=y, width=length, height=14)
        _add(group, "text", "value", amount(value, figure.unit), x=NAME_WIDTH + length + 5, y=y + 11)


def _add(parent, tag, kind, text=None, **place):
    SubElement(parent, tag, {"class": kind} | {key: str(value) for key, value in place.items()}).text = text
