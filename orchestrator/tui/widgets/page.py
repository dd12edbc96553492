"""Scrolling text, drawn by the line so that a plan of any length stays quick. It takes no markup."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Span as Stretch
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from kanban.model.text import printable

TONES = ("plain", "strong", "muted", "frame", "label", "active", "good", "warning", "error")

_SPARE_ROWS = 8000  # Kept wrapped though no longer shown, so that going back to a tab is quick.

Span = tuple[str, str]  # Words, and their tone.


class Paragraph(NamedTuple):
    """`lead` starts the first line, and the others hang under it; a `bar` starts every line.

    Paragraphs with the same `key` are selected together.
    """

    spans: tuple[Span, ...] = ()
    lead: Span = ("", "plain")
    bar: bool = False
    key: str = ""


Row = Text | Paragraph  # A paragraph that fits on one row becomes a `Text` only when it comes into sight.


def say(text: str, tone: str = "plain", lead: str = "") -> Paragraph:
    return Paragraph(((text, tone),), (lead, "muted"))


def sections(*blocks: Sequence[Paragraph]) -> list[Paragraph]:
    """A blank line between the blocks that are not empty."""
    return [paragraph for block in blocks if block for paragraph in (Paragraph(), *block)][1:]


def keyed(key: str, block: Sequence[Paragraph]) -> list[Paragraph]:
    return [Paragraph(spans, lead, bar, key) for spans, lead, bar, _key in block]


def titled(title: str, body: Sequence[Paragraph]) -> list[Paragraph]:
    return [say(title, "strong"), *body] if body else []


def _text_of(paragraph: Paragraph) -> Text:
    return Text.assemble(*((printable(words), tone) for words, tone in paragraph.spans))


class Page(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {f"page--{tone}" for tone in TONES}
    ALLOW_SELECT = False
    MARGIN = 0  # Cells that `row` adds on the left.
    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._paragraphs: Sequence[Paragraph] = ()
        self._wrapped: dict[tuple[Paragraph, int], list[Row]] = {}
        self._rows_wrapped = 0
        self._rows: list[Row] = []
        self._follows = False
        self._end = 0
        self._laid_out_width: int | None = None
        self.blocks: dict[str, range] = {}
        self._strip = lru_cache(512)(self._paint)  # From one drawing to the next, few rows change.

    def show(self, paragraphs: Sequence[Paragraph], *, follow: bool = False) -> None:
        """With `follow`, a reader who is at the end stays there as the text grows."""
        self._follows = follow
        if paragraphs != self._paragraphs:
            self._paragraphs = paragraphs
            self._lay_out()

    def start_over(self) -> None:
        """Before other matter: it opens at its top, or at its end if it is followed."""
        self.scroll_home(animate=False, immediate=True)
        self._end = 0

    def on_resize(self) -> None:
        if self._width == self._laid_out_width:  # Textual also says so when only the text's length has changed.
            self._keep_to_the_end(self.virtual_size)
        else:
            self._lay_out()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strip.cache_clear()

    @property
    def _width(self) -> int:
        return self.scrollable_content_region.width - 1 - self.MARGIN

    def _lay_out(self) -> None:
        if (width := self._width) <= 0:
            self._laid_out_width = None
            return
        self._laid_out_width = width
        if self._rows_wrapped > len(self._rows) + _SPARE_ROWS:
            keys = ((paragraph, width) for paragraph in self._paragraphs)
            self._wrapped = {key: self._wrapped[key] for key in keys if key in self._wrapped}
            self._rows_wrapped = sum(map(len, self._wrapped.values()))
        self._rows, self.blocks = [], {}
        for paragraph in self._paragraphs:
            if (rows := self._wrapped.get((paragraph, width))) is None:
                rows = self._wrapped[paragraph, width] = self._wrap(paragraph, width)
                self._rows_wrapped += len(rows)
            first = self.blocks[paragraph.key].start if paragraph.key in self.blocks else len(self._rows)
            self._rows += rows
            if paragraph.key:
                self.blocks[paragraph.key] = range(first, len(self._rows))
        self._keep_to_the_end(Size(width, len(self._rows)))
        self.refresh()

    def _keep_to_the_end(self, text_size: Size) -> None:
        at_end = self.scroll_target_y >= self._end
        self.virtual_size = text_size
        self._end = self.max_scroll_y
        if self._follows and at_end:
            self.scroll_to(y=self._end, animate=False, immediate=True, force=True)

    def _wrap(self, paragraph: Paragraph, width: int) -> list[Row]:
        indent, plain = cell_len(paragraph.lead[0]), "".join(words for words, _tone in paragraph.spans)
        room = max(width - indent, 4)
        if plain.isprintable() and cell_len(plain) <= room:
            return [paragraph]
        rows = _text_of(paragraph).wrap(self.app.console, room)
        hanging = paragraph.lead if paragraph.bar else " " * indent
        return [Text.assemble(hanging if number else paragraph.lead, row) for number, row in enumerate(rows)]

    def row(self, index: int) -> Text:
        row = self._rows[index] if index < len(self._rows) else Text()
        return Text.assemble(row.lead, _text_of(row)) if isinstance(row, Paragraph) else row

    def render_line(self, y: int) -> Strip:
        row = self.row(y + self.scroll_offset.y)
        return self._strip(row.plain, tuple(row.spans), self.size.width)

    def _paint(self, plain: str, spans: tuple[Stretch, ...], width: int) -> Strip:
        painted, base = Text(plain), self.rich_style
        for span in spans:
            painted.stylize(self.get_component_rich_style(f"page--{span.style}"), span.start, span.end)
        return Strip(painted.render(self.app.console)).apply_style(base).adjust_cell_length(width, base)
