"""From fields as the user typed them to the keys of a card, with its column, needs and parent found on the board."""

from collections.abc import Callable, Mapping
from typing import Any

from kanban.i18n import _
from kanban.model import values
from kanban.model.cards import READERS, Card
from kanban.model.errors import UserError, did_you_mean
from kanban.model.relative_days import typed_day
from kanban.storage.reader import Reader

TYPED_READERS: dict[str, values.Reader] = READERS | {"due": typed_day, "created": typed_day}


def read_fields(
    reader: Reader, fields: Mapping[str, Any], card: Card | None = None, resolve: Callable[[str], str] | None = None
) -> dict[str, Any]:
    """`resolve` stands in for the reader's, which lists the whole folder each time."""
    resolve = resolve or reader.resolve
    for key in fields:
        if key.lower() not in READERS:
            advice = did_you_mean(key, READERS) or " " + _("The keys are: {keys}.").format(keys=", ".join(READERS))
            raise UserError(_('A card has no key "{key}".').format(key=key) + advice)
    keys = values.read_keys({key: "" if value is None else value for key, value in fields.items()}, TYPED_READERS)
    if keys.get("assignee") == "me":
        keys["assignee"] = reader.user_name() or "me"
    if "column" in keys:
        board = reader.board()
        keys["column"] = board.column(keys["column"]).id if keys["column"] else board.columns[0].id
    if keys.get("needs"):
        had = card.needs if card else []
        keys["needs"] = list(dict.fromkeys(need if need in had else resolve(need) for need in keys["needs"]))
        if card:
            _refuse_cycle(reader, card.id, [need for need in keys["needs"] if need not in had])
    if keys.get("parent") and keys["parent"] != (card and card.parent):
        keys["parent"] = resolve(keys["parent"])
        if card:
            _refuse_parent_cycle(reader, card.id, keys["parent"])
    return keys


def _refuse_parent_cycle(reader: Reader, card_id: str, parent: str) -> None:
    line = [card_id]
    above: str | None = parent
    while above and above not in line and reader.has(above):
        line.append(above)
        above = reader.card(above).parent
    if above == card_id:
        message = _("parents form a cycle: {cycle}. Remove one of them.")
        raise UserError(message.format(cycle=" → ".join([*line, card_id])))


def _refuse_cycle(reader: Reader, card_id: str, added: list[str]) -> None:
    seen: set[str] = set()
    for first in added:
        pending = [first]
        while pending:
            need = pending.pop()
            if need == card_id:
                message = _("{id} cannot need {need}: it would wait for itself. Remove one of the needs.")
                raise UserError(message.format(id=card_id, need=first))
            if need not in seen and reader.has(need):
                seen.add(need)
                pending += reader.card(need).needs
