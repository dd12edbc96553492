"""A card, and how its file's keys are read."""

import re
from datetime import date, datetime
from random import SystemRandom
from typing import Any

import msgspec
from msgspec import Struct

from kanban.i18n import _
from kanban.model import toml_reader, values
from kanban.model.errors import Invalid, Problem
from kanban.model.text import slug

PRIORITIES = ("low", "medium", "high")
LEVELS = ("low", "medium", "high", "extreme")
FRENCH_DEGREES = {"bas": "low", "basse": "low", "moyen": "medium", "moyenne": "medium", "haut": "high", "haute": "high"}
_SOURCE_IDS = ("id", "key", "number", "identifier", "shortLink")
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_ID_SIGNS = _ID_LETTERS + "23456789"
_CODED = re.compile("[a-z][a-z2-9]{5}-")


class Check(Struct, frozen=True):
    text: str
    done: bool = False


class Comment(Struct, frozen=True, omit_defaults=True):
    text: str
    at: str = ""
    author: str | None = None


class Card(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    title: str
    column: str = ""
    rank: str = ""
    labels: list[str] = []
    needs: list[str] = []
    priority: str | None = None
    assignee: str | None = None
    due: date | None = None
    group: str | None = None
    level: str | None = None
    minutes: int | float | None = None
    description: str = ""
    checklist: list[Check] = []
    comments: list[Comment] = []
    created: date | None = None
    progress: dict[str, Any] = {}
    # Unknown keys, and known ones written with an empty value.
    other_keys: dict[str, Any] = {}
    # Set on a card that cannot be used. It stays visible, and is never rewritten.
    problem: Problem | None = None
    # Later keys come last, since plugins may pass the others by position.
    attachments: list[str] = []  # Paths from the board's folder.
    parent: str | None = None

    @property
    def imported_ids(self) -> list[str]:
        """What the tool that it was imported from calls it, such as SHP-12."""
        source = source_of(self)
        mark = source.get("import")
        ids = [mark.get("key") if isinstance(mark, dict) else None, *map(source.get, _SOURCE_IDS)]
        return [str(each) for each in ids if isinstance(each, str | int)]

    def as_json(self) -> dict[str, Any]:
        keys: dict[str, Any] = msgspec.to_builtins(self)
        keys.pop("problem", None)
        others = keys.pop("other_keys", {})
        return keys | {key: value for key, value in others.items() if key not in keys}


def source_of(card: Card) -> dict[str, Any]:
    """Its `[source]` table, which an import wrote."""
    source = card.other_keys.get("source")
    return source if isinstance(source, dict) else {}


def in_conflict(card: Card) -> bool:
    """Whether its problem is that git left conflict markers in its file."""
    return card.problem is not None and card.problem.message == toml_reader.conflict_message()


def _title(value: Any) -> str:
    if title := values.text(value).strip():
        return title
    raise ValueError(_("it cannot be empty."))


def _rank(value: Any) -> str:
    rank = values.text(value)
    # People number their cards by hand, and expect 2 before 10.
    number = re.fullmatch(r"([0-9]+)(\.[0-9]+)?", rank) if rank[:1].isdigit() else None
    return number[1].zfill(12) + (number[2] or "") if number else rank


def _entry(value: Any, readers: dict[str, values.Reader]) -> dict[str, Any]:
    keys = values.read_keys(value if isinstance(value, dict) else {"text": value}, readers)
    if "text" not in keys:
        raise ValueError(_('each entry needs its text, as in { text = "..." }.'))
    return keys


def _check(value: Any) -> Check:
    return value if isinstance(value, Check) else Check(**_entry(value, {"text": values.text, "done": values.flag}))


def _moment(value: Any) -> str:
    return value.isoformat() if isinstance(value, date) else values.text(value)


def _comment(value: Any) -> Comment:
    if isinstance(value, Comment):
        return value
    return Comment(**_entry(value, {"text": values.text, "at": _moment, "author": values.name}))


READERS: dict[str, values.Reader] = {
    "title": _title,
    "column": lambda value: values.text(value).strip(),
    "rank": _rank,
    "labels": values.names,
    "needs": values.names,
    "parent": values.name,
    "priority": values.choice(PRIORITIES, **FRENCH_DEGREES),
    "assignee": values.name,
    "due": values.day,
    "group": values.name,
    "level": values.choice(LEVELS, **FRENCH_DEGREES),
    "minutes": values.minutes,
    "description": values.text,
    "checklist": values.items(_check),
    "comments": values.items(_comment),
    "attachments": values.names,
    "created": values.day,
    "progress": lambda value: msgspec.to_builtins(values.table(value or {})),
}
# In the order of a new file. `created` never changes, so it parts the user's keys from the tables below.
SLOTS = tuple(key for key in READERS if key not in ("progress", "attachments"))


def _are_paths(value: Any) -> bool:
    return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))


# The first release let these keys hold anything, so a value of another shape stays an unknown key.
_SHAPES: dict[str, values.Reader] = {"attachments": _are_paths, "parent": lambda value: isinstance(value, str)}


def _is_foreign(key: str, typed: dict[str, Any]) -> bool:
    known = key.lower()
    if not _SHAPES[known](typed[key]):
        return True
    return key != known and sum(other.lower() == known for other in typed) > 1


def read_card(card_id: str, content: bytes) -> Card:
    """The card as its file has it: the store then finds its column on the board."""
    typed = toml_reader.parse(content)
    foreign = {key: typed.pop(key) for key in [k for k in typed if k.lower() in _SHAPES and _is_foreign(k, typed)]}
    keys = values.read_keys(typed, READERS)
    if "title" not in keys:
        raise Invalid(_('no title. Add a line such as: title = "My card"'))
    others = foreign | {key: value for key, value in typed.items() if key.lower() not in READERS}
    others |= {key: value for key, value in keys.items() if not value}
    return Card(id=card_id, other_keys=msgspec.to_builtins(others) if others else others, **keys)


def as_toml(value: Any) -> Any:
    """A field's value as it is written, or None when it is empty."""
    if isinstance(value, list) and value and isinstance(value[0], Comment):
        return [_comment_as_toml(comment) for comment in value]
    return msgspec.to_builtins(value, builtin_types=(date, datetime)) or None


def _comment_as_toml(comment: Comment) -> dict[str, Any]:
    try:
        at: datetime | str = datetime.fromisoformat(comment.at)
    except ValueError:
        at = comment.at
    return {key: value for key, value in (("author", comment.author), ("at", at)) if value} | {"text": comment.text}


def new_comment(text: str, author: str | None = None) -> Comment:
    return Comment(text, datetime.now().astimezone().replace(microsecond=0).isoformat(), author)


def new_id(title: str) -> str:
    chance = SystemRandom()
    code = chance.choice(_ID_LETTERS) + "".join(chance.choices(_ID_SIGNS, k=5))
    return f"{code}-{slug(title) or 'card'}"


def derived_id(title: str, seed: str) -> str:
    """An id like those of `new_id`, and always the same for that title and seed."""
    from hashlib import blake2b

    first, *others = blake2b(f"{seed} {title}".encode(), digest_size=6).digest()
    code = _ID_LETTERS[first % len(_ID_LETTERS)] + "".join([_ID_SIGNS[byte % len(_ID_SIGNS)] for byte in others])
    return f"{code}-{slug(title) or 'card'}"


def short_id(card_id: str) -> str:
    """The part of an id that is enough to type."""
    return card_id[:6] if _CODED.match(card_id) else card_id
