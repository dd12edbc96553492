"""What the open pages follow: the board, its missions, and a count that rises whenever either changes."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from kanban.model.errors import UserError, explain
from kanban.model.patches import with_cards
from kanban.model.snapshot import Snapshot
from kanban.storage.public import Store, refreshed
from kanban.storage.watcher import Watcher
from orchestrator.mission.actions import Action, available
from orchestrator.service.handle import Handle
from orchestrator.service.live.overlay import Overlay
from orchestrator.service.live.watching import MissionFeed, Reading
from orchestrator.service.result import pull_requests
from orchestrator.service.team import launching
from orchestrator.service.team.syncing import BackgroundSync
from orchestrator.views.alerts import Alert
from orchestrator.views.inbox import Item

_KEPT_ALERTS = 20


class Site:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.filed = store.snapshot()  # The last board that could be read.
        self.error = ""  # Why a later read failed.
        self.reading = Reading()
        self.overlay = Overlay()
        self.inbox: list[Item] = []
        self.version = 0
        self.alerts: deque[tuple[int, str]] = deque(maxlen=_KEPT_ALERTS)  # Each with the version that brought it.
        self.failed_plans: dict[str, str] = {}  # A plan that fails leaves no mission behind to say why.
        self._shown = (self.filed, self.reading, self.filed)
        self._listeners: set[Callable[[], object]] = set()
        self._expected: Handle | None = None
        self._board_lock, self._news_lock, self._launch_lock = threading.Lock(), threading.Lock(), threading.Lock()
        self.sync = BackgroundSync(store.root, self.announce) if store.is_shared else None
        self._pull_requests = pull_requests.Watch()
        self._missions = MissionFeed(store, lambda: self.filed.cards, self._accept)
        self._missions.read()
        self._watcher = Watcher(store.folder, self._files_changed)
        self._watcher.start()
        self._missions.watcher.start()
        if self.sync:
            self.sync.start()

    def close(self) -> None:
        self._pull_requests.stop()
        self._watcher.stop()
        self._missions.stop()
        self.expect_launch(None)
        if self.sync:
            self.sync.close()

    @property
    def snapshot(self) -> Snapshot:
        """The cards as their missions know them."""
        filed, reading, shown = self._shown
        if filed is not self.filed or reading is not self.reading:
            filed, reading = self.filed, self.reading
            live = {card.id: new for card in filed.cards if (new := self.overlay.of(card)) is not card}
            live = {key: card for key, card in live.items() if card.column in filed.columns}
            self._shown = (filed, reading, shown := with_cards(filed, live) if live else filed)
        return shown

    def catch_up(self) -> None:
        """After an action, so that the page that follows it never shows what was before."""
        self._read_board(None)
        with suppress(OSError):  # A plan that was declined may be taken away in mid-read.
            self._missions.read()

    def expect_launch(self, handle: Handle | None) -> None:
        """One runner stands by, for the plan that was last read: no request says that a page was left."""
        with self._launch_lock:
            earlier, self._expected = self._expected, handle
            if earlier and not (handle and handle.folder == earlier.folder):
                launching.expect(earlier, expected=False)
            if handle:
                launching.expect(handle, expected=True)

    def announce(self, *alerts: str) -> None:
        with self._news_lock:
            self.alerts.extend((self.version + 1, alert) for alert in alerts)
            self.version += 1
            for wake in self._listeners:
                wake()

    def alerts_after(self, version: int) -> tuple[int, list[str]]:
        with self._news_lock:
            return self.version, [text for brought, text in self.alerts if brought > version]

    @contextmanager
    def listening(self) -> Iterator[asyncio.Event]:
        """An event of the running loop, set at each change."""
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        with self._news_lock:
            self._listeners.add(wake)
        try:
            yield changed
        finally:
            with self._news_lock:
                self._listeners.remove(wake)

    def _files_changed(self) -> None:
        self._read_board(self._watcher.changed_files)

    def _read_board(self, changed: Collection[Path] | None) -> None:
        with self._board_lock:
            old, error = self.filed, ""
            try:
                new = refreshed(self.store, None if self.error else old, changed)
            except (UserError, OSError) as fault:
                new, error = old, explain(fault)
            if (error, new.board, new.archived, new.cards) != (self.error, old.board, old.archived, old.cards):
                self.filed, self.error = new, error
                self.announce()
                if self.sync:
                    self.sync.edited()

    def _accept(self, reading: Reading, alerts: list[Alert]) -> None:
        self.overlay.follow(reading)
        self._pull_requests.follow(reading.missions.values())
        # News goes to the end, so that no button moves from under a thumb.
        self.inbox = [item for item in dict.fromkeys([*self.inbox, *reading.inbox]) if item in reading.inbox]
        self.reading = reading
        if expected := self._expected:
            now = reading.missions.get(expected.mission.name)
            if now is None or Action.LAUNCH not in available(now.mission):
                self.expect_launch(None)
        self.announce(*(alert.text for alert in alerts))
