"""The rows of the card form. Each holds one key of a card, and knows whether the user changed it."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Select, Static, TextArea

from kanban.cards import Card
from kanban.i18n import _
from kanban.text import one_line, printable
from kanban.tui.faces import priority_names


class Field(HorizontalGroup):
    def __init__(self, key: str, label: str, control: Input | TextArea | Select[str], shown: str) -> None:
        super().__init__(id=key)
        self.key = key
        self.control = control
        self._label = label
        self._shown = shown

    def compose(self) -> ComposeResult:
        yield Static(Content(self._label), classes="name")
        yield self.control

    @property
    def value(self) -> Any:
        return self.control.text if isinstance(self.control, TextArea) else self.control.value

    @property
    def changed(self) -> bool:
        """Against what was shown, which may be a cleaned copy of what the file holds."""
        return bool(self.value != self._shown)


def _line(key: str, label: str, text: str, placeholder: str = "") -> Field:
    shown = one_line(text)
    return Field(key, label, Input(shown, placeholder, select_on_focus=False, compact=True), shown)


def _paragraphs(key: str, label: str, text: str) -> Field:
    shown = "\t".join(printable(part) for part in text.split("\t"))
    return Field(key, label, TextArea(shown, compact=True, highlight_cursor_line=False), shown)


def _choice(key: str, label: str, chosen: str | None, names: dict[str, str]) -> Field:
    options = [(_("none"), ""), *((name, value) for value, name in names.items())]
    return Field(key, label, Select(options, value=chosen or "", allow_blank=False, compact=True), chosen or "")


def card_fields(card: Card) -> list[Field]:
    return [
        _line("title", _("Title"), card.title),
        _paragraphs("description", _("Description"), card.description),
        _line("labels", _("Labels"), ", ".join(card.labels), _("separated by commas")),
        _choice("priority", _("Priority"), card.priority, priority_names()),
        _line("due", _("Due"), str(card.due or ""), _("YYYY-MM-DD")),
    ]
