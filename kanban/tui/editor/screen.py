"""The form that creates or edits a card. It stays open until the card is saved, so a refusal loses no text."""

from collections.abc import Mapping
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Button

from kanban.boards import Column
from kanban.cards import Card, short_id
from kanban.edits import Conflict
from kanban.i18n import _
from kanban.store import Store
from kanban.text import one_line
from kanban.tui.dialogs import Confirm, Dialog
from kanban.tui.fields import card_fields
from kanban.tui.progress import ProgressTable
from kanban.tui.refusals import refusals_shown
from kanban.tui.wrapping import shorten


class CardEditor(Dialog[str | None]):
    """Answers with the id of the card it saved. A card with no id is a new one."""

    BINDINGS = [Binding("ctrl+s", "save", show=False), Binding("escape", "leave", show=False)]

    def __init__(self, store: Store, card: Card, column: Column, progress: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self.card = card
        self.progress = ProgressTable(progress or {})
        self._store = store
        self._column = column
        self._fields = card_fields(card)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            name = short_id(self.card.id) or _("New card")
            box.border_title = Content(one_line(f"{name} · {self._column.title}"))
            with VerticalScroll(can_focus=False):
                yield self._fields[0]
                yield self.progress
                yield from self._fields[1:]
            with Horizontal(classes="buttons"):
                yield Button(Content(_("Save (ctrl+s)")), "primary", id="save", compact=True)
                yield Button(Content(_("Close (esc)")), id="leave", compact=True)

    def on_mount(self) -> None:
        self.set_focus(self._fields[0].control)

    def on_input_submitted(self) -> None:
        self.action_save()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "save":
            self.action_save()
        else:
            self.action_leave()

    def action_save(self) -> None:
        if self.is_active:
            self._save(self.card)

    def action_leave(self) -> None:
        if self._changes():
            question = Confirm(_("This card has changes that are not saved."), _("Discard them"))
            self.app.push_screen(question, lambda discard: self.answer(None) if discard else None)
        else:
            self.answer(None)

    def _changes(self) -> dict[str, Any]:
        return {field.key: field.value for field in self._fields if field.changed}

    def _save(self, base: Card) -> None:
        with refusals_shown(self.app):
            try:
                self.answer(self._write(base))
            except Conflict as conflict:
                self._ask_about(conflict)

    def _write(self, base: Card) -> str | None:
        if not base.id:
            return self._store.add({"column": base.column} | self._changes()).id
        if changes := self._changes():
            return self._store.update(base.id, changes, base=base).id
        return None

    def _ask_about(self, conflict: Conflict) -> None:
        lines = [_("This card changed while you were editing it. It now says:"), ""]
        for clash in conflict.clashes:
            theirs = ", ".join(clash.theirs) if isinstance(clash.theirs, list) else str(clash.theirs or "")
            lines.append(f"{clash.key} = {shorten(one_line(theirs), 160)}")
        question = Confirm("\n".join(lines), _("Replace with mine"))
        self.app.push_screen(question, lambda replace: self._save(conflict.current) if replace else None)
