"""Write board files so that a change touches its own lines only, and git can merge the rest."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import tomli_w

from kanban.model import toml_reader
from kanban.model.errors import Invalid


def render(value: Any, *, inline: bool = False) -> str:
    # tomli_w walks a string letter by letter, which is felt on thousands of cards.
    if type(value) is str and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {render(item, inline=True)}" for key, item in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list):
        rendered = [render(item, inline=True) for item in value]
        if not inline and any(isinstance(item, dict) for item in value):
            return "[\n" + "".join(f"    {item},\n" for item in rendered) + "]"
        return f"[{', '.join(rendered)}]"
    multiline = not inline and isinstance(value, str) and "\r" not in value
    return tomli_w.dumps({"v": value}, multiline_strings=multiline).removeprefix("v = ").removesuffix("\n")


@lru_cache(maxsize=1024)
def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _entry(key: str, value: Any, *, within: str = "") -> str:
    if not isinstance(value, dict):
        return f"{_key(key)} = {render(value)}\n"
    header = within + _key(key)
    if value and all(isinstance(item, dict) for item in value.values()):
        return "\n".join(_entry(name, item, within=header + ".") for name, item in value.items())
    return f"[{header}]\n" + "".join(f"{_key(name)} = {render(item)}\n" for name, item in value.items())


def slot(key: str) -> str:
    """The comment that holds an absent key's place, since git conflicts when two branches add lines at one spot."""
    return f"# {key} =\n"


def create(values: Mapping[str, Any], slots: Sequence[str]) -> bytes:
    entries = _slots(tuple(slots)).copy()
    tables = []  # They come last, since they take in the keys below them.
    for key, value in values.items():
        if isinstance(value, dict):
            entries.pop(key, None)
            tables.append(_entry(key, value))
        else:
            entries[key] = _entry(key, value)
    return "\n".join([*entries.values(), *tables]).encode()


@lru_cache(maxsize=4)
def _slots(keys: tuple[str, ...]) -> dict[str, str]:
    return {key: slot(key) for key in keys}


def edit(content: bytes, old: Mapping[str, Any], changes: Mapping[str, Any], slots: Sequence[str] = ()) -> bytes:
    """Apply `changes`, where None removes a key. `old` holds the same keys as they were read from `content`."""
    text = toml_reader.decode(content)
    crlf = 0 < text.count("\r\n") == text.count("\n")
    if crlf:
        text = text.replace("\r\n", "\n")
    if text and not text.endswith("\n"):
        text += "\n"
    for key, value in changes.items():
        was = old.get(key)
        swapped = (
            _swap_table(text, key, was, value) if isinstance(value, dict) else _swap_line(text, key, was, value, slots)
        )
        text = swapped or _edit_key(text, key, was, value, slots)
    return (BOM_UTF8 if content.startswith(BOM_UTF8) else b"") + (text.replace("\n", "\r\n") if crlf else text).encode()


def _swap_line(text: str, key: str, old: Any, new: Any, slots: Sequence[str]) -> str | None:
    """Replace an entry, or its slot, without tomlkit, which is slow. None if it is not as we would write it."""
    if isinstance(old, dict) or (key not in slots and old is None):
        return None
    was, becomes = (slot(key) if value is None else _entry(key, value) for value in (old, new))
    if new is None and key not in slots:  # It goes with the blank line that came with it.
        was, becomes = f"\n{was}", ""
    return _if_right(text, f"\n{text}".replace(f"\n{was}", f"\n{becomes}", 1)[1:], key, new)


def _swap_table(text: str, key: str, old: Any, new: dict[str, Any]) -> str | None:
    """`_swap_line` for a table, such as the progress that a mission keeps rewriting. Its keys keep their order."""
    if old is None:
        return _if_right(text, _with_table(text, _entry(key, new)), key, new)
    if not isinstance(old, dict):
        return None
    in_order = {name: new[name] for name in old if name in new} | new
    return _if_right(text, text.replace(f"\n{_entry(key, old)}", f"\n{_entry(key, in_order)}", 1), key, new)


def _with_table(text: str, entry: str) -> str:
    return text + ("" if text.endswith("\n\n") else "\n") + entry


def _if_right(text: str, edited: str, key: str, new: Any) -> str | None:
    try:
        after = toml_reader.parse(edited.encode())
    except Invalid:
        return None
    # The line that was found may belong to a table, or to a description. The key may be written in capitals too.
    spellings = [typed for typed in after if typed.lower() == key]
    return edited if edited != text and after.get(key) == new and spellings == [key] * (new is not None) else None


def _edit_key(text: str, key: str, old: Any, new: Any, slots: Sequence[str]) -> str:
    import tomlkit  # Creating a card does not pay for this import.

    document = tomlkit.parse(text)
    typed_key = _as_typed(document, key)
    if typed_key not in document:
        return text if new is None else _insert(document, slot(key), _entry(key, new), table=isinstance(new, dict))
    if new is not None:
        _assign(document, typed_key, old, new)
    elif key in slots and not isinstance(document.item(typed_key), tomlkit.items.AoT):
        place = next(i for i, (name, _item) in enumerate(document.body) if name and name.key == typed_key)
        document.body[place] = (None, tomlkit.ws(slot(key)))
    else:
        del document[typed_key]
    edited = document.as_string()
    # A comment outlives the value it was attached to.
    lost = (Counter(toml_reader.comments(text)) - Counter(toml_reader.comments(edited))).elements()
    return edited + "".join(f"{comment}\n" for comment in lost)


def _as_typed(table: Any, key: str) -> str:
    return key if key in table else next((typed for typed in table if typed.lower() == key), key)


def _insert(document: Any, place_holder: str, entry: str, *, table: bool) -> str:
    import tomlkit

    text: str = document.as_string()
    if table:
        return _with_table(text, entry)
    body = document.body
    after_last_key = 0
    for place, (key, item) in enumerate(body):
        if key is None and item.as_string() == place_holder:
            body[place] = (None, tomlkit.ws(entry))
            return str(document.as_string())
        if key is not None and not isinstance(item, tomlkit.items.Table | tomlkit.items.AoT):
            after_last_key = place + 1
    body.insert(after_last_key, (None, tomlkit.ws("\n" + entry)))
    return str(document.as_string())


def _assign(parent: Any, key: str | int, old: Any, new: Any) -> None:
    """Change as little as possible below `parent[key]`, which keeps its comments and unknown keys."""
    import tomlkit

    current = parent[key]
    if isinstance(current, dict) and isinstance(old, dict) and isinstance(new, dict):
        for name in dict.fromkeys([*old, *new]):
            typed = _as_typed(current, name)
            if typed in old or typed in new:  # "Status" is then a key of its own, beside "status".
                typed = name
            if name not in new:
                current.pop(typed, None)
            elif typed not in current and new[name] != old.get(name):
                current[typed] = _item(new[name], current)
            elif new[name] != old.get(name):
                _assign(current, typed, old.get(name), new[name])
    elif isinstance(current, list) and isinstance(old, list) and isinstance(new, list) and len(current) == len(old) > 0:
        _assign_items(current, old, new)
    else:
        parent[key] = tomlkit.value(render(new, inline=not isinstance(parent, tomlkit.TOMLDocument)))


def _item(value: Any, parent: Any) -> Any:
    import tomlkit

    if isinstance(value, dict) and isinstance(parent, tomlkit.items.Table | tomlkit.items.AoT):
        return tomlkit.item(value)
    return tomlkit.value(render(value, inline=True))


def _assign_items(current: Any, old: list[Any], new: list[Any]) -> None:
    from difflib import SequenceMatcher

    before, after = [repr(item) for item in old], [repr(item) for item in new]
    as_typed = dict(zip(before, current.unwrap(), strict=True))
    for kind, start, end, new_start, new_end in reversed(SequenceMatcher(None, before, after).get_opcodes()):
        if kind == "equal":
            continue
        moved = set(before[start:end]) & set(after) or set(after[new_start:new_end]) & set(before)
        kept = 0 if moved else min(end - start, new_end - new_start)
        for offset in range(kept):
            _assign(current, start + offset, old[start + offset], new[new_start + offset])
        for place in reversed(range(start + kept, end)):
            del current[place]
        for offset in range(kept, new_end - new_start):
            value = as_typed.get(after[new_start + offset], new[new_start + offset])
            current.insert(start + offset, _item(value, current))
