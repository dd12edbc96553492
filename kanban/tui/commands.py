"""A command is declared once, and so reaches the keys, the key bar, the help and the palette."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.keys import format_key


@dataclass(frozen=True)
class Command:
    title: str
    # May return something to await.
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    # Its name in the key bar; without one it is not there.
    hint: str = ""


def key_label(key: str) -> str:
    *modifiers, name = key.split("+")
    return "+".join([*modifiers, format_key(name)])
