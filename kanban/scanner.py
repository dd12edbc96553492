"""Read a folder of cards, parsing only the files that changed since the last look."""

import os
import time
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

import msgspec
from platformdirs import user_cache_path

from kanban import files, limits, toml_reader
from kanban.cards import Card, read_card
from kanban.errors import Invalid, Problem, Refusal
from kanban.i18n import _

Signature = tuple[int, int, int, int]
_Known = dict[str, tuple[Signature, Card]]

# Raise it when reading a card gives another result.
_CACHE_VERSION = 1
_CACHE_FROM = 200
# File times are coarse, so a file this young may change again and keep its signature.
_SETTLING_NS = 2_000_000_000


def is_card_file(name: str) -> bool:
    """Editors' swap, lock and backup files start with a sign or end otherwise."""
    return name.endswith(".toml") and name[0] not in ".#~"


def card_ids(folder: Path) -> list[str]:
    try:
        names = os.listdir(folder)  # noqa: PTH208 - see files.read_limited
    except FileNotFoundError:
        return []
    ids = [name[:-5] for name in names if is_card_file(name)]
    if len(ids) > limits.CARDS:
        message = _("{path} holds more than {limit} cards. Move some to another board.")
        raise Refusal(message.format(path=folder, limit=limits.CARDS))
    return ids


def card_or_problem(card_id: str, content: bytes, shown_path: str) -> Card:
    try:
        return read_card(card_id, content)
    except Invalid as fault:
        return Card(card_id, card_id, problem=Problem(shown_path, toml_reader.line_of(fault, content), str(fault)))


class Scanner:
    def __init__(self, folder: Path, shown_folder: str) -> None:
        self._folder = folder
        self._shown_folder = shown_folder
        self._known: _Known = {}
        self._started = False

    def scan(self) -> list[Card]:
        ids = card_ids(self._folder)
        use_cache = not self._started and len(ids) >= _CACHE_FROM
        known = self._load_cache() if use_cache else self._known
        settled_before = time.time_ns() - _SETTLING_NS
        cards: list[Card] = []
        settled: _Known = {}
        newly_settled = 0
        folder = str(self._folder)
        for card_id in ids:
            path = f"{folder}/{card_id}.toml"
            try:
                stat = os.stat(path)  # noqa: PTH116 - see files.read_limited
                signature = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)
                seen = known.get(card_id)
                if seen is not None and seen[0] == signature:
                    settled[card_id] = seen
                    cards.append(seen[1])
                elif S_ISREG(stat.st_mode):
                    cards.append(card := card_or_problem(card_id, files.read_limited(path), self._shown(card_id)))
                    if card.problem is None and stat.st_ctime_ns < settled_before:
                        settled[card_id] = (signature, card)
                        newly_settled += 1
            except FileNotFoundError:
                continue
            except OSError as error:
                message = _("cannot be read ({cause}). Check its permissions.").format(cause=error.strerror)
                cards.append(Card(card_id, card_id, problem=Problem(self._shown(card_id), 1, message)))
        self._known, self._started = settled, True
        if use_cache and newly_settled >= _CACHE_FROM // 2:
            with suppress(OSError, UnicodeError, OverflowError):
                files.replace(self._cache_path(), msgspec.msgpack.encode(settled), durable=False)
        return cards

    def _shown(self, card_id: str) -> str:
        return f"{self._shown_folder}/{card_id}.toml"

    def _cache_path(self) -> Path:
        return user_cache_path("pupitre") / f"{files.private_name(self._folder)}.{_CACHE_VERSION}"

    def _load_cache(self) -> _Known:
        try:
            return msgspec.msgpack.decode(self._cache_path().read_bytes(), type=_Known)
        except (OSError, ValueError, msgspec.DecodeError):
            return {}
