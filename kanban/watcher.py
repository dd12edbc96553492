"""Say when a folder may have changed. Events are only hints: the caller looks for itself."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

DEBOUNCE_SECONDS = 0.03
RESCAN_SECONDS = 3.0
UNWATCHED_SECONDS = 0.5

# Not "opened" or "closed": the caller's own reads would wake it for ever.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class _Hints(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.changed = threading.Event()
        self.folders_changed = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.is_directory and event.event_type in ("deleted", "moved"):
            self.folders_changed.set()
        self.changed.set()


class Watcher:
    """Calls `on_change` from its own thread: once it is watching, after each change, and every few seconds."""

    def __init__(self, folder: Path, on_change: Callable[[], None], *, rescan: float = RESCAN_SECONDS) -> None:
        self._folder = folder
        self._on_change = on_change
        self._rescan = rescan
        self._hints = _Hints()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """No call begins after this. The wait for one in progress is short, as it may itself wait for the caller."""
        self._stopping.set()
        self._hints.changed.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(1)

    def _run(self) -> None:
        try:
            while True:
                self._hints.changed.clear()
                self._keep_watching()
                if self._stopping.is_set():
                    return
                with suppress(OSError):  # A checkout may take files away in mid-read; another call will follow.
                    self._on_change()
                if self._hints.changed.wait(self._rescan if self._observer else UNWATCHED_SECONDS):
                    # Counted from the first event, not the last, or a busy folder would never be reported.
                    self._stopping.wait(DEBOUNCE_SECONDS)
        finally:
            self._unwatch()

    def _keep_watching(self) -> None:
        """A watch dies in silence with its folder, whose successor may even get the same inode."""
        try:
            stat = self._folder.stat()
        except OSError:
            self._unwatch()
            return
        identity = (stat.st_dev, stat.st_ino)
        if identity == self._watched and not self._hints.folders_changed.is_set():
            return
        self._unwatch()
        self._hints.folders_changed.clear()
        observer = Observer()
        with suppress(OSError):  # Gone again, or the system is out of watches: rescans take over.
            observer.schedule(self._hints, str(self._folder), recursive=True, event_filter=_WRITES)
            observer.start()
            self._observer, self._watched = observer, identity

    def _unwatch(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer.join()
        self._observer = self._watched = None
