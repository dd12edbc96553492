"""Undo and redo: the bytes of each change, kept in the user's state folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from kanban.model import limits
from kanban.storage import files

Pile = Literal["undo", "redo"]


class FileChange(Struct, frozen=True):
    """`path` is relative to the board's folder. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


class Step(Struct, frozen=True):
    label: str
    changes: list[FileChange]
    by_hand_at: int = 0  # When the user made it, in nanoseconds. Zero for an import, a model's change or a redo.


class History:
    """The undo and redo piles of one board. Callers hold the board's lock."""

    def __init__(self, board_folder: Path) -> None:
        from platformdirs import user_state_path  # A command that only reads does not pay for this import.

        self._folder = user_state_path("pupitre") / "history" / files.private_name(board_folder)

    def record(self, step: Step) -> None:
        self.push("undo", step)
        for name in self._names("redo"):
            (self._folder / name).unlink()

    def push(self, pile: Pile, step: Step) -> None:
        names = self._names(pile)
        number = int(names[-1].partition(".")[0]) + 1 if names else 1
        files.replace(self._folder / f"{number:012}.{pile}", msgspec.msgpack.encode(step), durable=False)
        for name in names[: 1 - limits.UNDO_STEPS]:
            (self._folder / name).unlink()

    def last(self, pile: Pile) -> Step | None:
        for path in self._latest_first(pile):
            try:
                return msgspec.msgpack.decode(path.read_bytes(), type=Step)
            except msgspec.DecodeError:  # Cut short by a power failure.
                path.unlink()
        return None

    def by_hand(self, after: int) -> list[Step]:
        """The user's own changes since that time which are not undone, the earliest first."""
        found: list[Step] = []
        for path in self._latest_first("undo"):
            with suppress(msgspec.DecodeError):
                step = msgspec.msgpack.decode(path.read_bytes(), type=Step)
                if 0 < step.by_hand_at <= after:
                    break
                found += [step] if step.by_hand_at else []
        return found[::-1]

    def drop_last(self, pile: Pile) -> None:
        self._latest_first(pile)[0].unlink()

    def _latest_first(self, pile: Pile) -> list[Path]:
        return [self._folder / name for name in reversed(self._names(pile))]

    def _names(self, pile: Pile) -> list[str]:
        """Other files are passed over, such as the copies that a backup tool leaves."""
        try:
            names = os.listdir(self._folder)  # noqa: PTH208 - every write lists them, and needs no Path for each
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return []
        return sorted(name for name in names if name[12:] == f".{pile}" and name[:12].isdecimal())
