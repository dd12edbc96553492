"""Pictures of a running Textual app, for the README and for looking at one's work."""

import html
import re
from pathlib import Path
from typing import Any

import resvg_py
from rich.cells import cell_len
from textual.app import App

# The cell of Rich's SVG export.
CELL_WIDTH = 12.2
_TEXT = re.compile(r'<text class="([^"]+)" x="([\d.]+)" y="([\d.]+)" textLength="[^"]*"[^>]*>([^<]*)</text>')


def _on_the_grid(run: re.Match[str]) -> str:
    """One element per character: a fallback font has its own advance, and would push the rest of the run aside."""
    style, x, y = run[1], float(run[2]), run[3]
    glyphs = []
    for character in html.unescape(run[4]):
        if not character.isspace():
            # Fira Code's frames are tall enough to join from one row to the next.
            font = ' style="font-family: Fira Code"' if "─" <= character <= "▟" else ""
            glyphs.append(f'<text class="{style}" x="{x:.1f}" y="{y}"{font}>{html.escape(character)}</text>')
        x += cell_len(character) * CELL_WIDTH
    return "".join(glyphs)


def as_png(screenshot: str, zoom: float = 1) -> bytes:
    """From the SVG that `App.export_screenshot` gives."""
    svg = re.sub(r"@font-face \{.*?\}", "", screenshot, flags=re.DOTALL)
    svg = re.sub(r"font-family: [^;]+;", "font-family: DejaVu Sans Mono, Fira Code, monospace;", svg)
    return resvg_py.svg_to_bytes(svg_string=_TEXT.sub(_on_the_grid, svg), zoom=zoom)


def save_png(app: App[Any], path: Path | str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(as_png(app.export_screenshot(simplify=True)))
