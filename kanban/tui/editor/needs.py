"""The cards that a card waits for, picked from the board."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Button, Input, OptionList, Static

from kanban.cards import Card, short_id
from kanban.errors import Refusal
from kanban.filters import filtered, parse_filter
from kanban.i18n import _
from kanban.store import Store
from kanban.text import one_line
from kanban.tui.dialogs import Dialog
from kanban.tui.editor.entries import Entries
from kanban.tui.editor.fields import Field
from kanban.tui.editor.unsaved import ActionButton, HoldsQuit
from kanban.tui.refusals import refusals_shown

LISTED = 50


def _line(card_id: str, title: str) -> Content:
    return Content.assemble((one_line(short_id(card_id)), "dim"), " ", one_line(title[:200]))


class CardPicker(HoldsQuit, Dialog[str | None]):
    """Answers with a card's id. Only the first matches are listed, so a large board opens as fast as a small one."""

    CSS_PATH = "editor.tcss"
    AUTO_FOCUS = "Input"
    BINDINGS = [
        Binding("escape", "cancel", show=False),
        Binding("down", "step(1)", show=False),
        Binding("up", "step(-1)", show=False),
    ]

    def __init__(self, cards: Sequence[Card]) -> None:
        super().__init__()
        self._cards = cards
        self._found: list[Card] = []
        self._options = OptionList(compact=True)
        self._options.can_focus = False
        self._hint = Static(classes="hint")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Content(_("Which card must be done first?")), classes="heading")
            yield Input(placeholder=_("Search by title, id or label:"), compact=True)
            yield self._options
            yield self._hint

    def on_mount(self) -> None:
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value)

    def _search(self, typed: str) -> None:
        self._found = filtered(self._cards, parse_filter(typed))
        self._options.set_options(_line(card.id, card.title) for card in self._found[:LISTED])
        self._options.highlighted = 0 if self._found else None
        count = _("{shown} of {total}").format(shown=self._options.option_count, total=len(self._found))
        self._hint.update(
            Content(f"{count if self._found else _('No card matches.')} · {_('enter choose · esc close')}")
        )

    def on_input_submitted(self) -> None:
        self._options.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._found[event.option_index].id)

    def action_step(self, step: int) -> None:
        if self._found:
            self._options.highlighted = ((self._options.highlighted or 0) + step) % self._options.option_count

    def action_cancel(self) -> None:
        self.answer(None)


class Needs(Field):
    BINDINGS = [Binding("delete,backspace", "drop", show=False)]

    def __init__(self, store: Store, card: Card) -> None:
        super().__init__("needs", Button(Content(_("+ Pick a card")), id="pick", compact=True))
        self._store = store
        self._card = card
        self._needs = list(card.needs)
        self._list = Entries()

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self.caption(), ActionButton(_("Remove (del)"), self.action_drop), classes="head")
        yield self._list
        yield self.control

    def on_mount(self) -> None:
        self._show()

    @property
    def value(self) -> list[str]:
        return list(self._needs)

    @property
    def changed(self) -> bool:
        return self._needs != self._card.needs

    def _show(self) -> None:
        self._list.show(_line(need, self._title(need)) for need in self._needs)
        self.set_class(not self._needs, "empty")

    def _title(self, need: str) -> str:
        try:
            return _("(no such card)") if "/" in need else self._store.card(need).title
        except (Refusal, OSError, ValueError):
            return _("(no such card)")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        taken = {self._card.id, *self._needs}
        with refusals_shown(self.app):
            cards = [card for card in self._store.snapshot().cards if card.id not in taken and not card.problem]
            self.app.push_screen(CardPicker(cards), self._add)

    def _add(self, need: str | None) -> None:
        if need and need not in self._needs:
            self._needs.append(need)
            self._show()

    def action_drop(self) -> None:
        if (index := self._list.highlighted) is not None:
            del self._needs[index]
            self._show()
