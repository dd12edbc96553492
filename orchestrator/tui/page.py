"""Scrolling text, drawn by the line so that a plan of any length stays quick. It takes no markup."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from kanban.text import printable

TONES = ("plain", "strong", "muted", "frame", "label", "active", "good", "warning", "error")

Span = tuple[str, str]  # Words, and their tone.


@dataclass(frozen=True)
class Paragraph:
    """`lead` starts the first line, and the others hang under it; a `bar` starts every line."""

    spans: tuple[Span, ...] = ()
    lead: Span = ("", "plain")
    bar: bool = False


def say(text: str, tone: str = "plain", lead: str = "") -> Paragraph:
    return Paragraph(((text, tone),), (lead, "muted"))


def sections(*blocks: Sequence[Paragraph]) -> list[Paragraph]:
    """A blank line between the blocks that are not empty."""
    return [paragraph for block in blocks if block for paragraph in (Paragraph(), *block)][1:]


def titled(title: str, body: Sequence[Paragraph]) -> list[Paragraph]:
    return [say(title, "strong"), *body] if body else []


class Page(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {f"page--{tone}" for tone in TONES}
    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._paragraphs: Sequence[Paragraph] = ()
        self._wrapped: dict[tuple[Paragraph, int], list[Text]] = {}
        self._rows: list[Text] = []

    def show(self, paragraphs: Sequence[Paragraph], *, follow: bool = False) -> None:
        """With `follow`, a reader who is at the end stays there as the text grows."""
        if paragraphs != self._paragraphs:
            at_end = self.scroll_target_y >= self.max_scroll_y
            self._paragraphs = paragraphs
            self._lay_out()
            if follow and at_end:
                self.scroll_end(animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        if (width := self.scrollable_content_region.width - 1) <= 0:
            return
        keys = [(paragraph, width) for paragraph in self._paragraphs]
        self._wrapped = {key: self._wrapped.get(key) or self._wrap(*key) for key in keys}
        self._rows = [row for key in keys for row in self._wrapped[key]]
        self.virtual_size = Size(width, len(self._rows))
        self.refresh()

    def _wrap(self, paragraph: Paragraph, width: int) -> list[Text]:
        text = Text.assemble(*((printable(words), tone) for words, tone in paragraph.spans))
        indent = cell_len(paragraph.lead[0])
        room = max(width - indent, 4)
        rows = [text] if text.cell_len <= room and "\n" not in text.plain else text.wrap(self.app.console, room)
        hanging = paragraph.lead if paragraph.bar else " " * indent
        return [Text.assemble(hanging if number else paragraph.lead, row) for number, row in enumerate(rows)]

    def render_line(self, y: int) -> Strip:
        index, base = y + self.scroll_offset.y, self.rich_style
        row = self._rows[index] if index < len(self._rows) else Text()
        painted = Text(row.plain)
        for span in row.spans:
            painted.stylize(self.get_component_rich_style(f"page--{span.style}"), span.start, span.end)
        return Strip(painted.render(self.app.console)).apply_style(base).adjust_cell_length(self.size.width, base)
