"""The end of a mission's log, at a cost that does not grow with its journal."""

from collections import deque
from contextlib import suppress

import msgspec

from orchestrator.base import jsonl
from orchestrator.journal import upgrades
from orchestrator.journal.folder import MissionFolder
from orchestrator.views.history import history

MOST_LINES = 2000
MOST_BYTES = 2_000_000  # Of the journal, in one reading.


class LogTail:
    """`lines` have their wall-clock times. `is_cut` says that earlier ones may be missing."""

    def __init__(self, folder: MissionFolder) -> None:
        self.lines: deque[tuple[float, str]] = deque(maxlen=MOST_LINES)
        self.is_cut = False
        self._path = folder.journal
        self._offset = 0

    def read(self) -> bool:
        """Take in what was written since the last call. False if the log is as it was."""
        start = jsonl.line_start_before(self._path, self._path.stat().st_size - MOST_BYTES)
        if skips := start > self._offset:
            self._offset = start
            self.lines.clear()
        written, self._offset = jsonl.read_from(self._path, self._offset)
        entries = []
        for line in written:
            # The header is no entry, and whoever reads the mission's state reports a line that is damaged.
            with suppress(msgspec.DecodeError, upgrades.TooNew):
                entries.append(upgrades.read_entry(line))
        news = list(history(entries))
        self.is_cut |= skips or len(self.lines) + len(news) > MOST_LINES
        self.lines += news
        return skips or bool(news)
