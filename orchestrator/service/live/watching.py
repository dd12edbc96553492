"""Keep up with a board's missions, away from the thread that answers keys."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from kanban.model.boards import Board
from kanban.model.cards import Card
from kanban.model.errors import UserError
from kanban.storage.public import Store
from kanban.storage.watcher import Watcher
from orchestrator.base.config import load_config
from orchestrator.card_sync.write_back import catch_up, unwritten_cards
from orchestrator.journal.folder import mission_folders, missions_dir
from orchestrator.journal.lookup import on_board
from orchestrator.journal.reader import Journal, NewerJournal
from orchestrator.journal.standing import Standing
from orchestrator.mission.card_status import CardStatus, card_statuses
from orchestrator.mission.events import Event
from orchestrator.mission.state import Mission
from orchestrator.runner import pulse
from orchestrator.service.handle import Handle, unanswering
from orchestrator.service.inbox import autopilot_of, items_of, unlanded_results
from orchestrator.service.live.landed_cards import LandedCards
from orchestrator.service.live.pace import rest_after
from orchestrator.views.alerts import Alert, Alerts
from orchestrator.views.inbox import Item
from orchestrator.workspace.queries.drift import is_landed

# A clock that turns, a runner that dies and a HEAD that moves write nothing in the missions' folder.
_LOOK_SECONDS, _LONGEST_SECONDS = 1.0, 4.0
_REVERTS_SPACING = 15  # While a runner works, searches for reverts are this many times their own length apart.
_LONGEST_SPACING_SECONDS = 10.0
_OPENING_BYTES = 64  # Enough to hold the time at which a journal was opened.


@dataclass(frozen=True)
class Followed(Handle):
    card_statuses: dict[str, CardStatus]
    unwritten: set[str]
    source: tuple[Mission, bool, bool]  # As recorded, whether it had a runner, and whether that was silent.


@dataclass(frozen=True)
class Reading:
    """One look at the missions, the latest first."""

    missions: dict[str, Followed] = field(default_factory=dict)
    board: Board | None = None
    notice: str = ""
    # The cards' commits that are in the user's HEAD; None until git has been asked.
    landed: frozenset[str] | None = None
    newer: dict[str, str] = field(default_factory=dict)  # Missions that only a newer version reads, each with why.
    reverted: dict[str, str] = field(default_factory=dict)  # By a card's commit, the one that reverted it.
    inbox: tuple[Item, ...] = ()
    autopilot: Standing | None = None


def _pull_requests(missions: dict[str, Followed]) -> set[object]:
    return {each.mission.pull_request for each in missions.values()}


def _pulled(missions: Iterable[Mission]) -> set[str]:
    """The commits that came back through a pull request, which its reviewers may have changed past recognition."""
    merged = (each for each in missions if each.pull_request and each.pull_request.merge_commit and is_landed(each))
    return {task.merge_commit for each in merged for task in each.tasks.values() if task.merge_commit}


class MissionFeed:
    """Calls `deliver` with each new reading and its alerts, in order, from any thread."""

    def __init__(
        self, store: Store, cards: Callable[[], Sequence[Card]], deliver: Callable[[Reading, list[Alert]], object]
    ) -> None:
        self._store = store
        self._cards = cards
        self._deliver = deliver
        self._journals: dict[str, tuple[bytes, Journal]] = {}
        self._unreadable: dict[tuple[str, bytes], UserError] = {}
        self._pulses: dict[str, pulse.Pulse] = {}
        self._alerts: dict[str, Alerts] = {}
        self._events: dict[str, list[Event]] = {}  # Read, and not yet looked at for alerts.
        self._results: set[str] = set()
        self._landed_cards = LandedCards(store.root)
        self._last = Reading()
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._git_due = self._reverts_due = 0.0
        # The user may yet run git init.
        folder = missions_dir(store.root) or store.root / ".git" / "pupitre" / "missions"
        self.watcher = Watcher(folder, self._read_and_rest, rescan=_LOOK_SECONDS, longest=_LONGEST_SECONDS)

    def _read_and_rest(self) -> None:
        started = time.thread_time()
        self.read()
        self._stopping.wait(rest_after(time.thread_time() - started))

    def stop(self) -> None:
        self._stopping.set()
        self.watcher.stop()

    def read(self) -> Reading:
        with self._lock:
            alerts: list[Alert] = []
            journals = self._read_journals(alerts)
            if git_due := time.monotonic() >= self._git_due:
                self._git_due = time.monotonic() + _LOOK_SECONDS
                for journal in journals:
                    catch_up(journal)
            missions = {journal.folder.name: self._followed(journal, alerts, tick=git_due) for journal in journals}
            board, notice, landed = self._last.board, self._last.notice, self._last.landed
            # A fault in either is said by the board, or by the first action that needs it.
            with suppress(UserError, OSError):
                board = self._store.board()
            with suppress(UserError, OSError):
                notice = load_config().notice
            if landed is None and missions:  # After hundreds of merges, git takes a while to say what has landed.
                self._deliver(Reading(missions, board, notice), [])
            reverted = self._last.reverted
            if git_due:
                landed = self._landed_cards.among(self._cards()) | _pulled(each.mission for each in missions.values())
                reverted = self._reverted(busy=any(journal.has_runner for journal in journals))
            followed = [each.mission for each in missions.values()]
            if git_due or alerts or _pull_requests(missions) != _pull_requests(self._last.missions):
                self._results = unlanded_results(followed, board, self._cards())
            newer = {name: str(why) for (name, _), why in self._unreadable.items() if isinstance(why, NewerJournal)}
            autopilot = self._last.autopilot
            with suppress(UserError, OSError):
                autopilot = autopilot_of(self._store)
            inbox = items_of(followed, self._results, autopilot, self._cards())
            if self._last.landed is not None:
                news = (item for item in inbox if item.mission is None and item not in self._last.inbox)
                alerts += [Alert(f"{item.title} · {item.message}") for item in news]
            reading = Reading(missions, board, notice, landed, newer, reverted, inbox, autopilot)
            if alerts or reading != self._last:
                self._last = reading
                self._deliver(reading, alerts)
            return self._last

    def _reverted(self, *, busy: bool) -> dict[str, str]:
        """Each merge calls for a new search, which takes git most of a second once there are hundreds."""
        if busy and time.monotonic() < self._reverts_due:
            return self._last.reverted
        started = time.monotonic()
        found = self._landed_cards.reverted(self._cards())
        self._reverts_due = started + min(_REVERTS_SPACING * (time.monotonic() - started), _LONGEST_SPACING_SECONDS)
        return found

    def _read_journals(self, alerts: list[Alert]) -> list[Journal]:
        kept: dict[str, tuple[bytes, Journal]] = {}
        history = self._last.landed is None  # What happened before the board was opened is no news.
        for folder in mission_folders(self._store.root):
            # Planning a column again makes another journal at the same path.
            with folder.journal.open("rb") as file:
                opening = file.read(_OPENING_BYTES)
            if (folder.name, opening) in self._unreadable:
                continue
            known, journal = self._journals.get(folder.name) or (None, Journal(folder))
            journal = journal if known == opening else Journal(folder)
            try:
                if history and known != opening:
                    journal.skip_to_end()
                entries = journal.read()
            except UserError as refusal:
                if folder.journal.exists():
                    self._unreadable[folder.name, opening] = refusal
                    alerts.append(Alert(str(refusal)))
                continue
            kept[folder.name] = (opening, journal)
            if known != opening:
                self._alerts[folder.name] = Alerts(journal.mission if history else None)
            self._events[folder.name] = [] if history else [event for entry in entries for event in entry.events]
        self._journals = kept
        ours = (journal for _opening, journal in kept.values() if on_board(journal, self._store))
        return sorted(ours, key=lambda journal: (journal.recorded.live, journal.written_at), reverse=True)

    def _is_silent(self, journal: Journal) -> bool:
        name = journal.folder.name
        if journal.has_runner:
            return self._pulses.setdefault(name, pulse.Pulse(journal.folder)).silence() >= pulse.SHOWN_SECONDS
        if name in self._pulses:
            self._pulses.pop(name).close()
        return False

    def _followed(self, journal: Journal, alerts: list[Alert], *, tick: bool) -> Followed:
        silent = self._is_silent(journal)
        source, before = (journal.recorded, journal.has_runner, silent), self._last.missions.get(journal.folder.name)
        # Live output wakes the watcher too, and must not redraw everything for a clock that has barely moved.
        mission = before.mission if before and before.source == source and not tick else journal.mission
        mission = unanswering(mission) if silent else mission
        if not before or before.source != source:
            alerts += self._alerts[journal.folder.name].after(self._events[journal.folder.name], mission)
        cards = before.card_statuses if before and before.mission is mission else card_statuses(mission)
        return Followed(journal.folder, mission, journal.has_runner, cards, unwritten_cards(journal.folder), source)
