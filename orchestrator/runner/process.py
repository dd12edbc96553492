"""A runner's life: take the mission's lock, serve it until there is nothing to do, and park."""

import asyncio
import time
from contextlib import suppress
from itertools import starmap

import msgspec

from orchestrator.base.notifying import notify
from orchestrator.base.timeouts import happens
from orchestrator.card_sync.write_back import CardWriter
from orchestrator.mission import events as ev
from orchestrator.mission.budgets import next_deadline
from orchestrator.mission.commands import AdvanceClock, NoteMove
from orchestrator.mission.reasons import Rejected
from orchestrator.runner.channel import LaunchPlan, Request, Response, serving
from orchestrator.runner.executor import Executor, LocalExecutor
from orchestrator.runner.jobs import collect_what_is_left, reason_for
from orchestrator.runner.request_handlers import carry_out
from orchestrator.runner.state_owner import StateOwner
from orchestrator.runner.supervisor import Supervisor
from orchestrator.views.alerts import Alerts
from orchestrator.views.reasons import explain
from orchestrator.workspace.queries import receipt
from orchestrator.workspace.worktrees.checking import remove_trial

_FIRST_REQUEST_SECONDS = 10
_HEARTBEAT_SECONDS = 30  # The most time that a crash can leave uncharged.
_CARD_WATCH_SECONDS = 1
_CARD_REST_SECONDS = 0.002  # For each card: a pass reads them all, and a large mission has no end of events.


def _executor_for(state: StateOwner) -> Executor:
    if (pool := state.mission.settings.pool) is None:
        return LocalExecutor(state)
    from orchestrator.runner.remote.executor import RemoteExecutor

    return RemoteExecutor(state, pool)


class Runner:
    def __init__(self, state: StateOwner) -> None:
        self._state = state
        self._stirred = asyncio.Event()
        self._cards_due = asyncio.Event()
        self._asked = asyncio.Event()
        self._requests = 0  # Being carried out.
        self._accepted_one = False
        self._parking = False
        self._executor = _executor_for(state)
        self._supervisor = Supervisor(state, self._executor, self._stirred.set)
        self._cards = CardWriter(state.mission, state.workspace.repository)
        self._writing = asyncio.Lock()
        self._alerts = Alerts(state.mission)
        state.listeners.append(self._on_events)

    async def run(self) -> None:
        interrupted = not self._state.mission.parked
        async with serving(self._state.folder, self._answer):
            # The command that started this runner comes first: it may be `stop`.
            if not await happens(self._asked, _FIRST_REQUEST_SECONDS):
                return
            # A refused command changes nothing, so it resumes nothing.
            if interrupted and not (self._accepted_one or self._requests):
                self._parking = True
                return
            self._cards.leave_note(self._state.folder)
            self._cards_due.set()
            async with asyncio.TaskGroup() as group:
                cards = group.create_task(self._keep_cards_current())
                await self._serve()
                cards.cancel()
            self._cards.leave_note(self._state.folder)
            self._state.dispatch(ev.Parked())

    async def _serve(self) -> None:
        last_tick = time.monotonic()
        while True:
            self._stirred.clear()
            self._supervisor.reconcile()
            if self._supervisor.idle and not self._requests:
                await self._wrap_up()
                if not self._stirred.is_set() and not self._requests:
                    self._parking = True
                    return
                continue
            deadline = next_deadline(self._state.mission)
            wait = min(
                _HEARTBEAT_SECONDS - (time.monotonic() - last_tick),
                _HEARTBEAT_SECONDS if deadline is None else deadline,
            )
            if not await happens(self._stirred, max(wait, 0.005)):
                last_tick = time.monotonic()
                self._state.dispatch(AdvanceClock())

    def _on_events(self, events: list[ev.Event]) -> None:
        mission = self._state.mission
        self._stirred.set()
        # At once, so that a job which is no longer wanted cannot take another step.
        self._supervisor.cancel_unwanted()
        if not all(isinstance(event, ev.ClockAdvanced | ev.Fact) for event in events):
            self._cards_due.set()
        if not all(isinstance(event, ev.ClockAdvanced | ev.Used) for event in events):
            for alert in self._alerts.after(events, mission):
                notify(self._state.config, f"Pupitre · {mission.name}", alert.text)

    async def _answer(self, request: Request) -> Response:
        if self._parking:
            raise ConnectionAbortedError
        state = self._state
        self._requests += 1
        try:
            if not self._asked.is_set():
                state.dispatch(ev.RunnerStarted())
            self._asked.set()
            result = await carry_out(state, request, self._supervisor.stopped)
            self._accepted_one = True
            if isinstance(request, LaunchPlan):
                self._cards.unwritten = {card.id for card in state.mission.brief.cards}
                self._cards.leave_note(state.folder)
            return Response(result, error=False)
        except Exception as error:
            return Response(explain(reason_for(error)), error=True)
        finally:
            self._requests -= 1
            self._stirred.set()

    async def _keep_cards_current(self) -> None:
        while True:
            # Between events it only looks for the user's moves, and for cards it could not write.
            due = await happens(self._cards_due, _CARD_WATCH_SECONDS)
            self._cards_due.clear()
            if not self._state.folder.lock.exists():  # Every path that this runner knows is now wrong.
                raise SystemExit(f"{self._state.folder.path} was moved or deleted.")
            await self._write_cards(everything=due)
            await asyncio.sleep(_CARD_REST_SECONDS * len(self._state.mission.brief.cards))

    async def _write_cards(self, *, everything: bool) -> None:
        async with self._writing:
            moves = await asyncio.to_thread(self._cards.write, self._state.mission, everything=everything)
            for command in (*starmap(NoteMove, moves.items()), *self._cards.additions(self._state.mission)):
                self._state.dispatch(command)

    async def _wrap_up(self) -> None:
        state = self._state
        await self._write_cards(everything=True)
        await self._executor.settle()
        if state.mission.ended:
            with suppress(Rejected):
                await asyncio.to_thread(remove_trial, state.workspace)
        if state.mission.ended and state.mission.launch and state.mission.receipt is None:
            await collect_what_is_left(state, self._executor)
            before = msgspec.json.decode(state.folder.inventory.read_bytes(), type=receipt.Inventory)
            after = await asyncio.to_thread(receipt.take_inventory, state.workspace.repository)
            state.dispatch(ev.ReceiptTaken(receipt.changes(before, after)))
