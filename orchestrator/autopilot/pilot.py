"""One look at the column and at the missions that were started, and what follows from it."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kanban.model.cards import Card
from kanban.model.errors import UserError
from kanban.model.snapshot import Snapshot
from kanban.storage.public import Store, files
from orchestrator.autopilot import rules
from orchestrator.autopilot.terms import terms_now
from orchestrator.base.config import load_config
from orchestrator.base.notifying import notify
from orchestrator.journal.folder import MissionFolder
from orchestrator.journal.lookup import journals
from orchestrator.journal.reader import Journal, read_journal
from orchestrator.journal.standing import SELF_ENDING_PAUSES, Run, Standing, StandingFile
from orchestrator.mission.brief import DEFAULT_AGENTS
from orchestrator.mission.commands import Resume
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.state import Mission
from orchestrator.planning.briefing import board_settings
from orchestrator.planning.opening import PlanRequest, cards_to_plan, open_mission
from orchestrator.runner.channel import LaunchPlan
from orchestrator.runner.client import send
from orchestrator.sharing.claiming import claim_and_launch
from orchestrator.views.autopilot import needs_consent, paused
from orchestrator.views.reasons import explain, in_words
from orchestrator.workspace.git.repository import Repository
from orchestrator.workspace.queries.drift import still_to_land

_TERMS_SECONDS = 15
_MOST_REVIVALS = 3  # Of one mission's runner.


class Over(Exception):
    """It is stopped, or paused until a new green light."""


class Pilot:
    def __init__(self, file: StandingFile, standing: Standing) -> None:
        self._file, self._standing = file, standing
        self.store = Store(Path(standing.root), standing.board)
        self._repository = Repository(self.store.root)
        self._snapshot: Snapshot | None = None
        self._journals: dict[str, Journal] = {}
        self._revivals: Counter[str] = Counter()
        self._terms_due = 0.0
        self._tried: set[str] = set()  # Cards that could not be taken,
        self._tried_at: str | None = None  # and the user's commit at that time.
        self.busy = False  # It has just taken a card, and may take another.

    def look(self, *, board_changed: bool) -> None:
        """Raises `Over` when there will be nothing more to do."""
        self.busy = False
        self._change(lambda standing: standing)
        if self._standing.stopped or time.time() >= (self._standing.until or float("inf")):
            self._set(stopped=True)
            raise Over
        try:
            with in_words():
                if board_changed or self._snapshot is None:
                    self._read_column()
                if time.monotonic() >= self._terms_due:
                    self._require_same_terms()
                if self._standing.exhausted:
                    self._pause(Reason(Code.AUTOPILOT_SPENT))
                self._take_what_fits(self._tend_missions())
        except UserError as fault:  # Such as a broken board.toml, or settings that no longer load.
            self._pause(Reason(Code.AUTOPILOT_REFUSED, detail=str(fault)))

    def _change(self, change: Callable[[Standing], Standing]) -> None:
        if (standing := self._file.change(change)) is None:
            raise Over
        self._standing = standing

    def _set(self, **fields: Any) -> None:
        self._change(lambda standing: replace(standing, **fields))

    def _notify(self, message: str) -> None:
        with suppress(UserError):
            notify(load_config(), "Pupitre", message)

    def _pause(self, reason: Reason | None) -> None:
        if reason != self._standing.paused:
            self._set(paused=reason)
            if reason and reason.code != Code.AUTOPILOT_AWAY:
                self._notify(paused(reason))
        if reason and reason.code not in SELF_ENDING_PAUSES:
            raise Over

    @property
    def _away(self) -> bool:
        return self._repository.current_branch() != self._standing.branch

    def _require_same_terms(self) -> None:
        self._terms_due = time.monotonic() + _TERMS_SECONDS
        if not self._away and (differing := terms_now(self.store).items() ^ self._standing.fingerprint.items()):
            self._pause(Reason(Code.AUTOPILOT_TERMS, tuple(sorted({name for name, _digest in differing}))))

    def _read_column(self) -> None:
        if self._away:  # Another branch has other cards, or no board.
            self._snapshot = None
            return
        before = self._standing
        with files.locked(self.store.folder):
            snapshot, edits = self.store.snapshot(), self.store.edits_by_hand(before.seen_at)
        if self._snapshot is None or snapshot.board != self._snapshot.board:
            self._terms_due = 0
        if self._snapshot is None or snapshot.cards != self._snapshot.cards:
            self._tried_at = None
        self._snapshot = snapshot
        column = snapshot.board.column(before.column).id
        cards = (card for card in snapshot.columns[column] if rules.is_free(card, snapshot) and not self._has_run(card))
        free = {card.id: rules.digest_of(card, snapshot) for card in cards}

        def follow(standing: Standing) -> Standing:
            approved = rules.approved_by_edits(standing.approved, column, (edit[1:] for edit in edits), snapshot)
            return replace(
                standing,
                approved={card: digest for card, digest in approved.items() if card in free},
                unapproved=tuple(card for card, digest in free.items() if approved.get(card) != digest),
                skipped={card: why for card, why in standing.skipped.items() if card in free},
                seen_at=edits[-1][0] if edits else standing.seen_at,
            )

        self._change(follow)
        if new := [snapshot.by_id[card].title for card in self._standing.unapproved if card not in before.unapproved]:
            self._notify(f"{', '.join(new)} · {needs_consent()}")

    def _has_run(self, card: Card) -> bool:
        return any(run.card == card.id and not self._has_ended(name) for name, run in self._standing.runs.items())

    def _has_ended(self, name: str) -> bool:
        return (journal := self._journal(name)) is None or (journal.mission.ended and not journal.has_runner)

    def _journal(self, name: str) -> Journal | None:
        folder = MissionFolder(self._file.folder.parent / "missions" / name)
        if not folder.journal.exists():
            return None
        if name in self._journals:
            self._journals[name].read()
        else:
            self._journals[name] = read_journal(folder)
        return self._journals[name]

    def _tend_missions(self) -> list[Mission]:
        """Those that are still open, once each has been given what it is owed."""
        missions = []
        for name in self._standing.runs:
            if (journal := self._journal(name)) and journal.recorded.on_autopilot and self._move_on(journal):
                missions.append(journal.mission)
                self._judge(missions[-1])
            else:
                self._forget(name)
        return missions

    def _move_on(self, journal: Journal) -> bool:
        """False if its plan had to be given up."""
        mission, name = journal.mission, journal.folder.name
        if mission.ended or journal.has_runner:
            return True
        stalled = mission.phase == "interrupted" or (mission.phase == "planning" and journal.recorded.thinking)
        stalled = stalled or (
            mission.reason is not None and mission.reason.code in (Code.AUTOPILOT_SPENT, Code.INTERRUPTED)
        )
        if mission.phase == "proposed" and not self._away:
            self._require_same_terms()
            return self._launch(journal)
        if stalled and self._revivals[name] < _MOST_REVIVALS:
            self._revivals[name] += 1
            with suppress(UserError):  # The mission then shows why it stands still.
                send(journal.folder, Resume())
            journal.read()
        return True

    def _launch(self, journal: Journal) -> bool:
        mission = journal.mission
        try:
            for warning in claim_and_launch(mission, lambda: send(journal.folder, LaunchPlan(mission.revision))):
                self._notify(warning)
        except Rejected as refused:
            return self._give_up(journal, refused.reason)
        except UserError as error:  # It is tried again, since its runner may only have been killed.
            self._revivals[mission.name] += 1
            if self._revivals[mission.name] >= _MOST_REVIVALS:
                return self._give_up(journal, Reason(Code.AUTOPILOT_REFUSED, detail=str(error)))
        journal.read()
        return True

    def _give_up(self, journal: Journal, why: Reason) -> bool:
        """Whether the mission stays all the same."""
        journal.read()
        if journal.recorded.launch or journal.has_runner:
            return True
        journal.folder.remove()
        self._set(skipped=self._standing.skipped | {self._standing.runs[journal.folder.name].card: why})
        if why.code != Code.CLAIMED:  # A teammate who was quicker is no failure.
            self._count_failure(explain(why))
        return False

    def _judge(self, mission: Mission) -> None:
        if self._standing.runs[mission.name].judged or mission.final_check_due:
            return
        revivable = mission.phase == "interrupted" and self._revivals[mission.name] < _MOST_REVIVALS
        failure = None if revivable else rules.failure_of(mission)
        if failure or mission.ended:
            self._change(lambda standing: standing.with_run(mission.name, judged=True))
            if failure:
                self._count_failure(explain(failure))
            elif mission.has_result:
                self._set(failures=0)

    def _count_failure(self, why: str) -> None:
        self._set(failures=self._standing.failures + 1)
        if self._standing.failures >= rules.MOST_FAILURES:
            self._pause(Reason(Code.AUTOPILOT_FAILURES, detail=why))

    def _forget(self, name: str) -> None:
        self._change(lambda standing: standing.without_run(name))
        self._journals.pop(name, None)
        del self._revivals[name]
        self._snapshot = None  # Its card may be back in the column.

    def _take_what_fits(self, missions: list[Mission]) -> None:
        if self._away:
            return self._pause(Reason(Code.AUTOPILOT_AWAY, (self._standing.branch or "HEAD",)))
        if self._snapshot is None:
            self._read_column()
        if not (cards := self._candidates()):
            return self._pause(None)
        results = still_to_land(missions)
        for mission in missions:
            if mission.ended and not mission.final_check_due and mission.name not in results:
                self._forget(mission.name)
        waiting = sum(mission.name in self._standing.runs and not rules.at_work(mission) for mission in missions)
        if waiting >= rules.MOST_WAITING:
            return self._pause(Reason(Code.AUTOPILOT_BACKLOG, detail=str(rules.MOST_WAITING)))
        self._pause(None)
        most = board_settings(self.store, self.store.board(), load_config()).get("agents") or DEFAULT_AGENTS
        free = most - rules.agents_in_use(missions)
        if free > 0 and len(self._standing.runs) < rules.MOST_WAITING + most:
            self._take_first(cards, free)
        return None

    def _candidates(self) -> list[Card]:
        """In board order. One that waits for another card is tried again only once the board or the branch changes."""
        standing, snapshot = self._standing, self._snapshot
        if snapshot is None or not standing.approved:
            return []
        head = self._repository.tip(standing.branch) if standing.branch else ""
        if head != self._tried_at:
            self._tried_at, self._tried = head, set()
        ready = standing.approved.keys() - {*standing.unapproved, *self._tried}
        return [card for card in snapshot.columns[standing.column] if card.id in ready]

    def _take_first(self, cards: list[Card], free_agents: int) -> None:
        """A mission would go on without the children that it cannot have, so each card is first sorted out here."""
        known = journals(self.store.root)
        for card in cards:
            sent, left_out = cards_to_plan([card], self.store, self._repository, known)
            if left_out:
                self._skip(card, left_out[0].reason)
            elif self._take(card, len(sent), free_agents):
                return

    def _skip(self, card: Card, why: Reason) -> None:
        self._tried.add(card.id)
        self._set(skipped=self._standing.skipped | {card.id: why})

    def _take(self, card: Card, leaves: int, free_agents: int) -> bool:
        self._read_column()  # Consent and terms must hold at this very moment.
        self._require_same_terms()
        snapshot, approved = self._snapshot, self._standing.approved.get(card.id)
        if snapshot is None or approved != rules.digest_of(card, snapshot) or card.id in self._standing.unapproved:
            return False
        direct = self._standing.offline or rules.is_small(card, snapshot)
        agents = min(free_agents, leaves) if direct else free_agents
        try:
            journal = open_mission(self.store, PlanRequest(cards=[card], offline=direct, agents=agents, autopilot=True))
        except (UserError, Rejected) as refusal:
            why = explain(refusal.reason) if isinstance(refusal, Rejected) else str(refusal)
            self._skip(card, Reason(Code.AUTOPILOT_REFUSED, detail=why))
            return False
        if rules.digest(journal.recorded.brief.cards) != approved:  # It was rewritten in this very instant.
            journal.folder.remove()
            return False

        def taken(standing: Standing) -> Standing:
            standing = standing.without_run(journal.folder.name)  # That of a plan which this one has replaced.
            return replace(
                standing,
                runs=standing.runs | {journal.folder.name: Run(card.id)},
                approved={key: digest for key, digest in standing.approved.items() if key != card.id},
                skipped={key: why for key, why in standing.skipped.items() if key != card.id},
            )

        # Noted before anything starts, so that no crash can make it run twice.
        self._change(taken)
        self._journals[journal.folder.name] = journal
        self.busy = True
        self._move_on(journal)
        return True
