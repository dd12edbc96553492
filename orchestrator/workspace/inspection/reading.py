"""The inspection's git commands. It reads whole files and not patches, which a .gitattributes could blank."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from orchestrator.workspace.git.blobs import read_blobs
from orchestrator.workspace.git.repository import GITLINK, GitFailed, Repository, readable
from orchestrator.workspace.inspection.changes import HUGE_BYTES, FileChange

_RAW = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l1000")


class Commits(NamedTuple):
    result: list[FileChange]  # What the merge changes.
    history: list[FileChange]  # What each commit that it brings wrote, oldest first.
    messages: dict[str, str]


class _Entry(NamedTuple):
    old_path: str | None
    new_path: str | None
    old_id: str
    new_id: str


def read_commits(repository: Repository, tip: str, candidate: str, unread: Callable[[str], bool]) -> Commits:
    """Five git commands, however many commits and files there are. A new file that is `unread` has no text."""
    result = list(_entries(repository.git("diff-tree", "-r", *_RAW, tip, candidate)))
    # git ends a message at a NUL, so none can forge the next one.
    listed = repository.git("rev-list", "--reverse", "--topo-order", "--format=%B%x00", f"{tip}..{candidate}", "--")
    messages = dict(re.findall(r"commit (\w+)\n([^\0]*)\0", listed))
    # With -c, a merge lists only the files that are in none of its parents.
    each = ("diff-tree", "--stdin", "-r", "-c", "--root", "--no-commit-id", *_RAW)
    written = _entries(repository.git(*each, stdin="".join(f"{commit}\n" for commit in messages)))
    history = [entry for entry in dict.fromkeys(written) if entry.new_path]
    entries = [*result, *history]
    sizes = _sizes(repository, {blob for entry in entries for blob in (entry.old_id, entry.new_id) if blob})
    worth_reading = (entry for entry in entries if entry.old_path or not unread(entry.new_path or ""))
    blobs = {blob for entry in worth_reading for blob in (entry.old_id, entry.new_id)}
    texts = read_texts(repository, [blob for blob in blobs if 0 < sizes.get(blob, 0) <= HUGE_BYTES])

    def change(entry: _Entry) -> FileChange:
        old_path, new_path, old, new = entry
        return FileChange(
            old_path, new_path, texts.get(old, ""), texts.get(new, ""), sizes.get(old, 0), sizes.get(new, 0)
        )

    return Commits(list(map(change, result)), list(map(change, history)), messages)


def _entries(raw: str) -> Iterator[_Entry]:
    fields = iter(raw.split("\0"))
    for header in filter(None, fields):
        parents = len(header) - len(header.lstrip(":"))
        *columns, status = header.lstrip(":").split()
        modes, ids = columns[: parents + 1], columns[parents + 1 :]
        blobs = ["" if mode in ("000000", GITLINK) else blob for mode, blob in zip(modes, ids, strict=True)]
        old_path = readable(next(fields))
        new_path = readable(next(fields)) if parents == 1 and status[0] == "R" else old_path
        old, new = next(filter(None, blobs[:-1]), ""), blobs[-1]
        if old or new:
            yield _Entry(old_path if old else None, new_path if new else None, old, new)


def _sizes(repository: Repository, blobs: Collection[str]) -> dict[str, int]:
    listed = repository.git("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin="\n".join(blobs))
    sizes = dict(map(str.split, listed.splitlines()))
    if missing := [blob for blob, size in sizes.items() if size == "missing"]:
        raise GitFailed(f"missing object {missing[0]}")
    return {blob: int(size) for blob, size in sizes.items()}


def read_texts(repository: Repository, names: Collection[str]) -> dict[str, str]:
    """The text files among these objects, each named by its id or as COMMIT:PATH."""
    return {name: text for name, content in read_blobs(repository, names).items() if (text := _text(content))}


def _text(content: bytes) -> str:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", errors="replace")
    return "" if b"\0" in content[:8000] else content.decode("utf-8-sig", errors="replace")
