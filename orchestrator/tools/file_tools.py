"""Read, Write and Edit."""

import asyncio
import os
import re
from array import array
from bisect import bisect_left
from typing import Annotated

from msgspec import Meta, Struct

from orchestrator.base.images import Image, image_in
from orchestrator.tools.reach import Reached, opened, own_worktree, reach, refuse_if_secret
from orchestrator.tools.tool import Caller, Tool, ToolError, page

_READ_LINES = 2000
_FILE_BYTES = 20 * 1024 * 1024

FilePath = Annotated[str, Meta(description="Relative to the repository's top, or absolute inside it.")]


class ReadInput(Struct):
    file_path: FilePath
    offset: Annotated[int, Meta(description="The first line to read, from 1.")] = 1
    limit: int = _READ_LINES


class WriteInput(Struct):
    file_path: FilePath
    content: str


class EditInput(Struct):
    file_path: FilePath
    old_string: str
    new_string: str
    replace_all: bool = False


def _content(file: Reached) -> bytes:
    with opened(file, os.O_RDONLY) as stream:
        if (size := os.fstat(stream.fileno()).st_size) > _FILE_BYTES:
            raise ToolError(f"{file.typed} has {size} bytes, which is too much for this tool. Use Grep.")
        return stream.read(size)


def _refuse_binary(file: Reached, content: bytes) -> None:
    if b"\0" in content[:8000]:
        raise ToolError(f"{file.typed} is a binary file of {len(content)} bytes.")


def _save(file: Reached, content: bytes) -> None:
    with opened(file, os.O_RDWR | os.O_CREAT | os.O_TRUNC) as stream:
        stream.write(content)


async def _read(caller: Caller, given: ReadInput) -> str | Image:
    await refuse_if_secret(caller, file := reach(caller, given.file_path, skills=True))
    content = await asyncio.to_thread(_content, file)
    try:
        if image := image_in(content):
            return image
    except ValueError as fault:
        raise ToolError(f"{file.typed} {fault}.") from None
    _refuse_binary(file, content)
    lines = content.splitlines()
    start = min(max(0, given.offset - 1), len(lines))
    wanted = enumerate(lines[start : start + min(max(1, given.limit), _READ_LINES)], start + 1)
    shown = page(f"{number}\t{line.decode(errors='replace')}" for number, line in wanted)
    if (last := start + len(shown)) < len(lines):
        shown.append(f"[cut: the file has {len(lines)} lines; go on with offset {last + 1}]")
    return "\n".join(shown) or f"(nothing there: the file has {len(lines)} lines)"


async def _write(caller: Caller, given: WriteInput) -> str:
    own_worktree(caller)
    _save(reach(caller, given.file_path), given.content.encode())
    return f"Wrote {given.file_path}."


async def _edit(caller: Caller, given: EditInput) -> str:
    own_worktree(caller)
    content = _content(file := reach(caller, given.file_path))
    _refuse_binary(file, content)
    if not given.old_string:
        raise ToolError("old_string is empty. To make a new file, use Write.")
    old, new = (text.encode().replace(b"\r\n", b"\n") for text in (given.old_string, given.new_string))
    if content.count(b"\r\n") * 2 > content.count(b"\n"):
        new = new.replace(b"\n", b"\r\n")
    if not (found := content.replace(b"\r\n", b"\n").count(old)):
        raise ToolError(f"old_string is not in {given.file_path}. Read the file again, and copy the text exactly.")
    if found > 1 and not given.replace_all:
        raise ToolError(f"old_string is in {given.file_path} {found} times. Give more of its surroundings.")
    if len(content) + found * (len(new) - len(old)) > _FILE_BYTES:
        raise ToolError(f"{given.file_path} would be over {_FILE_BYTES} bytes, which is too much for this tool.")
    _save(file, _replaced(content, old, new))
    return f"Edited {given.file_path}."


def _replaced(content: bytes, old: bytes, new: bytes) -> bytes:
    """`old` is found whatever the line endings. A regular expression would take quadratic time."""
    if b"\r\n" not in content:
        return content.replace(old, new)
    plain, edited, kept_from = content.replace(b"\r\n", b"\n"), bytearray(), 0
    # Where each line end that lost its first byte is in `plain`.
    shortened = array("L", (end.start() - before for before, end in enumerate(re.finditer(b"\r\n", content))))
    start = plain.find(old)
    while start >= 0:
        end = start + len(old)
        edited += content[kept_from : start + bisect_left(shortened, start)] + new
        kept_from, start = end + bisect_left(shortened, end), plain.find(old, end)
    return bytes(edited + content[kept_from:])


READ = Tool("Read", "Read a text file, each line after its number and a tab; or see an image.", ReadInput, _read)
WRITE = Tool("Write", "Create a file, or replace all of one.", WriteInput, _write)
EDIT = Tool("Edit", "Replace a piece of text that appears exactly once in a file.", EditInput, _edit)
