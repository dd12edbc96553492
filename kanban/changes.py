"""The files that one action writes, and how to take them back."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kanban import edits, files
from kanban.errors import Invalid
from kanban.history import FileChange

_MANY = 100


class Changes(dict[Path, bytes | None]):
    """The new content of each file; None deletes it."""

    def __init__(self, label: str | None) -> None:
        super().__init__()
        self.label = label
        # Told how many files are written, and of how many.
        self.progress: Callable[[int, int], object] | None = None

    def edit(self, path: Path, keys: Mapping[str, Any]) -> None:
        self[path] = edits.edit_card(self.get(path) or path.read_bytes(), keys)

    def write(self, folder: Path) -> list[FileChange]:
        """All or nothing: after a failed write or a Ctrl-C, the files already written are put back."""
        written: list[FileChange] = []
        # Waiting for the disk after each of many new files would take minutes, and they replace nothing.
        hurried = len(self) > _MANY and None not in self.values()
        start = len(str(folder)) + 1
        try:
            # Deletions come last, so that a card on its way to the archive is never nowhere.
            for done, (path, content) in enumerate(sorted(self.items(), key=lambda change: change[1] is None), 1):
                if (before := path.read_bytes() if os.access(path, os.F_OK) else None) != content:
                    written.append(FileChange(str(path)[start:], before, content))
                    _put(path, content, hurried=hurried and before is None)
                if self.progress and (done % _MANY == 0 or done == len(self)):
                    self.progress(done, len(self))
        except BaseException:
            for change in reversed(written):
                with suppress(OSError):
                    _put(folder / change.path, change.before)
            raise
        self.clear()
        return written


def _put(path: Path, content: bytes | None, *, hurried: bool = False) -> None:
    if content is None:
        path.unlink()
    elif hurried:
        files.add(path, content)
    else:
        files.replace(path, content)


def taken_back(change: FileChange, current: bytes | None) -> bytes | None:
    """The file without this change. Later edits to other fields of a card are kept."""
    if current == change.after:
        return change.before
    if current is None or change.before is None or change.after is None or change.path == "board.toml":
        raise Invalid(change.path)
    return edits.merge_fields(base=change.after, mine=change.before, theirs=current)
