"""A field changed on both sides: show the values, and let the user pick one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from kanban.i18n import _
from kanban.model.clashes import OpenClash
from kanban.model.text import one_line, printable
from kanban.sheet.clashes import clash_name, clash_values
from kanban.sheet.words import field_name, readable
from kanban.storage.documents.edits import Clash, Conflict
from kanban.storage.store import Store
from kanban.tui.editor.unsaved import ActionButton, HoldsQuit
from kanban.tui.toolkit.dialogs import Dialog


class Side(NamedTuple):
    title: str
    text: str
    button: str


class SideBySide(HoldsQuit, Dialog[int | None]):
    """Answers the index of a side. Enter does nothing, since it may be the key that led here."""

    CSS_PATH = "editor.tcss"
    BINDINGS = [
        *(Binding(str(index + 1), f"keep({index})", show=False) for index in range(9)),
        Binding("escape", "keep(None)", show=False),
    ]

    def __init__(self, heading: str, sides: Sequence[Side], cancel: str) -> None:
        super().__init__()
        self._heading = heading
        self._sides = sides
        self._cancel = cancel

    def compose(self) -> ComposeResult:
        texts = [printable(side.text) for side in self._sides]
        with Vertical(classes="dialog"):
            yield Static(Content(one_line(self._heading)), classes="heading")
            with VerticalScroll(), HorizontalGroup():
                for index, side in enumerate(self._sides):
                    box = Static(_marked(texts[index], texts[0 if index else 1]), classes="side")
                    box.border_title = Content(side.title)
                    yield box
            with Horizontal(classes="buttons"):
                for index, side in enumerate(self._sides):
                    yield ActionButton(side.button, partial(self.answer, index))
                yield ActionButton(self._cancel, lambda: self.answer(None))

    def action_keep(self, index: int | None) -> None:
        if index is None or index < len(self._sides):
            self.answer(index)


def _mine_or_theirs(clash: Clash) -> SideBySide:
    heading = _("{field} also changed in the file while you were editing.").format(field=field_name(clash.key))
    mine = Side(_("Yours"), readable(clash.mine), _("Keep mine (1)"))
    theirs = Side(_("In the file"), readable(clash.theirs), _("Keep the file's (2)"))
    return SideBySide(heading, [mine, theirs], _("Cancel (esc)"))


def rival_values(store: Store, path: Path, clash: OpenClash) -> SideBySide:
    """For a clash that a merge left in this file."""
    subject = path.name if path.parent == store.folder else one_line(store.card(path.stem).title[:80])
    heading = _("{subject} · {field} was changed on two sides of a merge.")
    sides = [
        Side(f"1 {_('(current)')}" if number == 1 else str(number), text, _("Keep {number}").format(number=number))
        for number, text in enumerate(clash_values(clash), 1)
    ]
    return SideBySide(heading.format(subject=subject, field=clash_name(clash)), sides, _("Later (esc)"))


def _marked(text: str, other: str) -> Content:
    """The text, with the lines that `other` lacks in bold."""
    shared = set(other.split("\n"))
    lines = (text or _("(empty)")).split("\n")
    return Content("\n").join(Content.styled(line, "dim" if line in shared else "bold") for line in lines)


async def choose_sides(app: App[Any], conflict: Conflict) -> dict[str, Any] | None:
    """A value for each clash, or None if the user cancels. Call it from a worker."""
    chosen = {}
    for clash in conflict.clashes:
        if clash.key == "comments":
            chosen[clash.key] = [*clash.theirs, *(comment for comment in clash.mine if comment not in clash.theirs)]
        elif (side := await app.push_screen_wait(_mine_or_theirs(clash))) is not None:
            chosen[clash.key] = (clash.mine, clash.theirs)[side]
        else:
            return None
    return chosen
