"""The line where the filter is typed. It stays in sight, with its count, for as long as it hides cards."""

import asyncio

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Static

from kanban.i18n import _


class FilterBar(HorizontalGroup):
    def __init__(self) -> None:
        super().__init__()
        placeholder = _("words, label:, group:, assignee:, priority:")
        self.input = Input(placeholder=placeholder, compact=True, select_on_focus=False, max_length=200)
        self.input.cursor_blink = False
        self._count = Static(id="filter-count")
        self.display = False

    def compose(self) -> ComposeResult:
        yield Static("/", id="filter-sign")
        yield self.input
        yield self._count

    def show_count(self, shown: int, total: int) -> None:
        if self.display:
            self._count.update(Content(_("{shown} of {total}").format(shown=shown, total=total)), layout=False)

    async def typed(self) -> str:
        """The text, once the keys that are on their way have reached it."""
        reached = asyncio.Event()
        if self.input.call_later(reached.set):
            await reached.wait()
        return self.input.value
