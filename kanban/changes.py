"""The files that one action writes, and how to take them back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kanban import edits, files
from kanban.errors import Invalid
from kanban.history import FileChange


class Changes(dict[Path, bytes | None]):
    """The new content of each file; None deletes it."""

    def __init__(self, label: str | None) -> None:
        super().__init__()
        self.label = label

    def edit(self, path: Path, keys: Mapping[str, Any]) -> None:
        self[path] = edits.edit_card(self.get(path) or path.read_bytes(), keys)

    def write(self, folder: Path) -> list[FileChange]:
        written = []
        # Deletions come last, so that a card on its way to the archive is never nowhere.
        for path, content in sorted(self.items(), key=lambda change: change[1] is None):
            if (before := files.read_if_present(path)) == content:
                continue
            if content is None:
                path.unlink()
            else:
                files.replace(path, content)
            written.append(FileChange(str(path.relative_to(folder)), before, content))
        self.clear()
        return written


def taken_back(change: FileChange, current: bytes | None) -> bytes | None:
    """The file without this change. Later edits to other fields of a card are kept."""
    if current == change.after:
        return change.before
    if current is None or change.before is None or change.after is None or change.path == "board.toml":
        raise Invalid(change.path)
    return edits.merge_fields(base=change.after, mine=change.before, theirs=current)
