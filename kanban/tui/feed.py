"""Keep up with the board's files, reading them away from the thread that answers keys."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from textual.message import Message

from kanban.errors import Refusal, describe_os_error
from kanban.snapshot import Snapshot
from kanban.store import Store
from kanban.watcher import Watcher


@dataclass
class Reading(Message):
    """One look at the files: a snapshot, or why there is none."""

    number: int
    snapshot: Snapshot | None
    error: str = ""


class Feed:
    """`snapshot` is the last good board, and `error` says why it is not a later one."""

    def __init__(self, store: Store, deliver: Callable[[Reading], object]) -> None:
        self.snapshot = store.snapshot()
        self.error = ""
        self._store = store
        self._listener = deliver
        self._numbers = count(1)
        self._accepted = 0
        self.watcher = Watcher(store.folder, self._deliver)

    def read(self) -> Reading:
        number = next(self._numbers)
        try:
            return Reading(number, self._store.snapshot())
        except Refusal as refusal:
            return Reading(number, None, str(refusal))
        except OSError as error:
            return Reading(number, None, describe_os_error(error))

    def accept(self, reading: Reading) -> bool:
        """True if there is something new to draw. A slow reading must not bring back what a later one replaced."""
        if reading.number < self._accepted:
            return False
        self._accepted = reading.number
        old, new = self.snapshot, reading.snapshot or self.snapshot
        if (reading.error, new.board, new.archived, new.cards) == (self.error, old.board, old.archived, old.cards):
            return False
        self.snapshot, self.error = new, reading.error
        return True

    def _deliver(self) -> None:
        self._listener(self.read())
