"""Which cards an earlier import made of these items. A file may have moved, and two sources may use the same keys."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kanban.cards import Card, new_id
from kanban.importing.incoming import Incoming
from kanban.importing.marks import Mark, fingerprint, mark_of, read_base
from kanban.scanner import is_card_file

_ByKey = dict[str, list[tuple[Mark, Card]]]


def match(items: Sequence[Incoming], cards: Iterable[Card], stamp: Mark) -> str:
    """Give each item its card, if it has one. Returns the origin that they share."""
    origins: dict[str, _ByKey] = defaultdict(lambda: defaultdict(list))
    for card in cards:
        if (mark := mark_of(card)) and mark.format == stamp.format:
            origins[mark.origin][mark.key].append((mark, card))
    likeness, origin = max(((_likeness(items, known, stamp), name) for name, known in origins.items()), default=(0, ""))
    if not likeness:
        return os.urandom(4).hex()
    known = origins[origin]
    for twins in known.values():
        twins.sort(key=lambda pair: pair[0].twin)
    # Items that share a key are told apart by their content, then by their order.
    for fields in (("title", "description", "status"), ("title",), ()):
        for item in items:
            if item.card is None and (twins := known.get(item.key, [])):
                same = (n for n, (mark, _card) in enumerate(twins) if all(_kept(item, mark, name) for name in fields))
                if (place := next(same, None)) is not None:
                    item.card = twins.pop(place)[1]
    return origin


def _kept(item: Incoming, mark: Mark, name: str) -> bool:
    value = item.status if name == "status" else item.fields.get(name)
    return read_base(mark.base).get(name, "") == fingerprint(value)


def _likeness(items: Sequence[Incoming], known: _ByKey, stamp: Mark) -> float:
    """Zero for another source."""
    marks = [mark for twins in known.values() for mark, _card in twins]
    if stamp.identity and (identities := {mark.identity for mark in marks if mark.identity}):
        return float("inf") if stamp.identity in identities else 0
    shared = [item for item in items if item.key in known]
    agreeing = sum(
        any(
            _kept(item, mark, "title") or ("description" in item.fields and _kept(item, mark, "description"))
            for mark, _card in known[item.key]
        )
        for item in shared
    )
    if any(mark.file == stamp.file for mark in marks):
        return agreeing + 1.5 if agreeing or len(shared) < 2 else 0
    # Where the key is the title, one line in common such as "Write tests" says little.
    by_title = all(item.fields["title"].casefold() in item.key.casefold() for item in shared)
    return agreeing if 2 * agreeing >= (min(len(items), len(marks)) if by_title else len(shared)) else 0


def give_ids(items: Sequence[Incoming], cards: Mapping[str, Card]) -> None:
    """Our own export names its cards, and that is how they are found again."""
    on_board = {card_id.casefold(): card for card_id, card in cards.items()}
    given: set[str] = set()
    for item in items:
        wanted = item.item.id
        if item.card:
            item.id = item.card.id
        elif wanted and _names_a_file(wanted) and wanted.casefold() not in given:
            item.card = on_board.get(wanted.casefold())
            item.id = item.card.id if item.card else wanted
        else:
            while not item.id or item.id in given or item.id in on_board:
                item.id = new_id(item.fields["title"])
        given.add(item.id.casefold())


def _names_a_file(card_id: str) -> bool:
    return (
        card_id.isprintable() and "/" not in card_id and len(card_id.encode()) < 250 and is_card_file(f"{card_id}.toml")
    )
