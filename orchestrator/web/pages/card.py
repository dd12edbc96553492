"""One card: reading it, and changing it without overwriting what changed meanwhile."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from kanban.model import clashes
from kanban.model.cards import LEVELS, PRIORITIES, Card, Check, new_comment
from kanban.model.errors import UserError
from kanban.sharing.picking import pick
from kanban.sheet.clashes import clash_name, clash_values
from kanban.sheet.content import sheet_of
from kanban.sheet.words import degree_names, field_name
from kanban.storage.public import edits
from orchestrator.base.i18n import _
from orchestrator.mission.actions import Action, available
from orchestrator.service.card_log import card_log
from orchestrator.web.pages.attachments import is_image
from orchestrator.web.pages.board import tile
from orchestrator.web.pages.inbox import entries
from orchestrator.web.visit import Done, Field, Page, Question, Visit, url

_EDITED = ("title", "description", "labels", "assignee", "priority", "due", "needs", "parent", "level", "minutes")
_CHOICES = {"priority": PRIORITIES, "level": LEVELS}
_MOST_CHANGES = 100


def _id(visit: Visit) -> str:
    return visit.site.store.resolve(visit["card"])


def card_page(visit: Visit) -> Page:
    site, snapshot = visit.site, visit.site.snapshot
    card = site.overlay.of(site.store.card(_id(visit)))
    # The page draws these itself, since they can be changed there.
    others = {
        key: value for key, value in card.other_keys.items() if key != clashes.KEY or not clashes.clashes_of(card)
    }
    rest = replace(card, description="", checklist=[], comments=[], attachments=[], other_keys=others)
    sheet = sheet_of(rest, snapshot, site.store)
    missions = site.reading.missions
    shown = {
        "card": card,
        "tile": tile(card, snapshot, site),
        "sheet": sheet,
        "archived": site.store.is_archived(card.id),
        "done": snapshot.is_done(card),
        "columns": snapshot.board.columns,
        "attachments": [(name, is_image(site.store, name)) for name in card.attachments],
        "clashes": [(each.key, clash_name(each), clash_values(each)) for each in clashes.clashes_of(card)],
        "entries": entries(site, lambda item: item.kind not in ("plan", "result") and card.id in item.cards),
        "mission": name if (name := str(card.progress.get("mission"))) in missions else None,
        "joinable": [name for name, each in missions.items() if Action.ADD_TASK in available(each.mission)],
        "section": "board",
    }
    return Page("card", sheet.title, shown)


def history(visit: Visit) -> Page:
    card = visit.site.store.card(_id(visit))
    changes = card_log(visit.site.store, card.id, _MOST_CHANGES)
    return Page("history", _("History"), {"changes": changes[::-1], "card": card, "section": "board"})


def _typed(card: Card, key: str) -> str:
    """As its field shows it. A browser sends a one-line field without its line breaks."""
    value = getattr(card, key)
    text = (", ".join(value) if isinstance(value, list) else str(value or "")).replace("\0", "\ufffd")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if key == "description" else text.replace("\n", "")


def _form(card: Card, mine: Mapping[str, str], clashing: Mapping[str, str]) -> Question:
    hints = {
        "labels": _("Parted by commas"),
        "due": _("friday, +3d or YYYY-MM-DD"),
        "needs": _("Ids of cards"),
        "parent": _("The id of a card"),
    }
    fields = [
        Field(
            key,
            field_name(key),
            mine.get(key, _typed(card, key)),
            {"": "–", **{each: degree_names()[each] for each in _CHOICES[key]}} if key in _CHOICES else {},
            lines=10 if key == "description" else 1,
            required=key == "title",
            warning=clashing.get(key, ""),
            hint=hints.get(key, ""),
            short=key not in ("title", "description"),
        )
        for key in _EDITED
    ]
    base = msgspec.json.encode(Card(card.id, **{key: getattr(card, key) for key in _EDITED})).decode()
    return Question(_("Edit the card"), _("Save"), fields=fields, hidden={"base": base, "seen": ""})


def edit(visit: Visit) -> Done:
    store, card_id = visit.site.store, _id(visit)
    if not visit.answered:
        raise _form(store.usable(card_id), {}, {})
    try:
        base = msgspec.json.decode(visit["base"], type=Card)
    except msgspec.DecodeError:
        raise UserError(_("This form cannot be read. Load the page again.")) from None
    mine = {key: visit[key] for key in _EDITED if key in visit.given and visit[key] != _typed(base, key)}
    try:
        store.update(card_id, mine, base=base)
    except edits.Conflict as conflict:
        now = _("Changed meanwhile to: {value}")
        theirs = {each.key: now.format(value=_typed(conflict.current, each.key) or "–") for each in conflict.clashes}
        again = _form(conflict.current, mine, theirs)
        again.warning = _("Nothing was saved: someone else changed the same field. Save again to replace their value.")
        raise again from None
    return Done(_("Saved.") * bool(mine), undoable=bool(mine))


def comment(visit: Visit) -> Done:
    store = visit.site.store
    added = new_comment(visit.text("text"), store.user_name())
    store.revise(_id(visit), lambda card: {"comments": [*card.comments, added]})
    return Done()


def add_check(visit: Visit) -> Done:
    added = Check(visit.text("text"))
    visit.site.store.revise(_id(visit), lambda card: {"checklist": [*card.checklist, added]})
    return Done()


def change_check(visit: Visit) -> Done:
    """The item is named by its text, since the list may have changed since it was drawn."""

    def changed(card: Card) -> dict[str, Any]:
        checks = list(card.checklist)
        alike = [index for index, check in enumerate(checks) if check.text == visit["item"]]
        if not alike:
            raise UserError(_("Someone has just changed this item, so nothing was done."))
        index = next((index for index in alike if str(index) == visit["index"]), alike[0])
        checks[index : index + 1] = [] if visit["remove"] else [replace(checks[index], done=bool(visit["done"]))]
        return {"checklist": checks}

    visit.site.store.revise(_id(visit), changed)
    return Done(_("The item is removed."), undoable=True) if visit["remove"] else Done()


def settle(visit: Visit) -> Done:
    store = visit.site.store
    card = store.usable(_id(visit))
    if (clash := next((each for each in clashes.clashes_of(card) if each.key == visit["key"]), None)) is None:
        raise UserError(_("This is settled already."))
    choices = {str(number): value for number, value in enumerate(clash_values(clash))}
    visit.ask(
        Question(clash_name(clash), _("Keep"), fields=[Field("keep", _("The value to keep"), "", choices)]), clash
    )
    pick(store, store.path(card.id), clash, int(visit.chosen("keep", choices)))
    return Done(_("Saved."), undoable=True)


def archive(visit: Visit) -> Done:
    visit.site.store.archive([_id(visit)])
    return Done(_("Archived."), url("board"), undoable=True)


def restore(visit: Visit) -> Done:
    visit.site.store.restore([_id(visit)])
    return Done(_("Back on the board."), undoable=True)
