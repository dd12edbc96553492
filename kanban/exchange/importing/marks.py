"""The `[source.import]` table of a card, with which any clone can import the same source again."""

import re
from collections.abc import Mapping
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct

from kanban.model.cards import Card, source_of

KEY = "import"
_COMMENT = re.compile(rb"(?m)^# import base: ([^\r\n]*)\r?\n")
_encode = msgspec.json.Encoder(order="sorted").encode


class Mark(Struct, omit_defaults=True):
    format: str
    key: str
    # Shared by the cards of one source.
    origin: str
    # Fingerprints: of the path, of the source's own id, and of each field as it was last imported.
    file: str = ""
    identity: str = ""
    base: str = ""
    # Its place among the items that have the same key.
    twin: int = 0


def fingerprint(value: Any) -> str:
    """A short checksum of the value. It is empty for an empty value, so an absent field needs no entry."""
    return f"{crc32(_encode(value)):08x}" if value else ""


def base_text(base: Mapping[str, str]) -> str:
    return " ".join([f"{name}:{digits}" for name, digits in base.items() if digits])


def read_base(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\S+):(\w+)", text))


def mark_of(card: Card) -> Mark | None:
    try:
        return msgspec.convert(source_of(card).get(KEY), Mark)
    except msgspec.ValidationError:
        return None


def is_marked(content: bytes) -> bool:
    """Whether the file holds an import mark. It works on a file that no longer parses."""
    return bool(re.search(rb"(?m)^(import = \{|\[source\.import\])", content))


def commented_base(content: bytes) -> dict[str, str] | None:
    """The fields' fingerprints of a card from our own export, kept in a comment so that its keys stay as exported."""
    found = _COMMENT.search(content)
    return read_base(found[1].decode()) if found else None


def with_commented_base(content: bytes, base: Mapping[str, str]) -> bytes:
    line = f"# import base: {base_text(base)}\n".encode()
    replaced, count = _COMMENT.subn(lambda _found: line, content, count=1)
    return replaced if count else content + b"\n" + line
