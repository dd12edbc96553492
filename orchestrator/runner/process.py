"""A runner's life: take the mission's lock, serve it until there is nothing to do, and park."""

import asyncio
import time
from contextlib import suppress

import msgspec

from kanban.errors import Refusal
from orchestrator.mission import events as ev
from orchestrator.mission.brief import Refused
from orchestrator.mission.budgets import next_deadline
from orchestrator.mission.commands import NoteMove, Tick
from orchestrator.reasons import explain
from orchestrator.runner import aftermath
from orchestrator.runner.alerts import alert_for, notify_desktop
from orchestrator.runner.channel import Request, Response, serving
from orchestrator.runner.desk import Desk
from orchestrator.runner.green_light import launch
from orchestrator.runner.jobs import collect_what_is_left, reason_for
from orchestrator.runner.supervisor import Supervisor
from orchestrator.runner.write_back import CardWriter
from orchestrator.tools.registry import USER_TOOLS, Toolbox
from orchestrator.tools.tool import Caller
from orchestrator.waiting import happens
from orchestrator.workspace import receipt
from orchestrator.workspace.checking import remove_trial

_FIRST_REQUEST_SECONDS = 10
_HEARTBEAT_SECONDS = 30  # The most time that a crash can leave uncharged.
_CARD_WATCH_SECONDS = 1
_CARD_REST_SECONDS = 0.002  # For each card: a pass reads them all, and a large mission has no end of events.


class Runner:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._stirred = asyncio.Event()
        self._cards_due = asyncio.Event()
        self._asked = asyncio.Event()
        self._requests = 0
        self._unrefused = 0
        self._parking = False
        self._supervisor = Supervisor(desk, self._stirred.set)
        self._cards = CardWriter(desk.mission, desk.workspace.repository)
        self._writing = asyncio.Lock()
        desk.listeners.append(self._on_events)

    async def run(self) -> None:
        interrupted = not self._desk.mission.parked
        async with serving(self._desk.folder, self._answer):
            # The command that started this runner comes first: it may be `stop`.
            if not await happens(self._asked, _FIRST_REQUEST_SECONDS):
                return
            if interrupted and not self._unrefused:  # A refused command changes nothing, so it resumes nothing.
                self._parking = True
                return
            self._cards.leave_note(self._desk.folder)
            self._cards_due.set()
            async with asyncio.TaskGroup() as group:
                cards = group.create_task(self._keep_cards_current())
                await self._serve()
                cards.cancel()
            self._cards.leave_note(self._desk.folder)
            self._desk.dispatch(ev.Parked())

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
            deadline = next_deadline(self._desk.mission)
            wait = min(
                _HEARTBEAT_SECONDS - (time.monotonic() - last_tick),
                _HEARTBEAT_SECONDS if deadline is None else deadline,
            )
            if not await happens(self._stirred, max(wait, 0.005)):
                last_tick = time.monotonic()
                self._desk.dispatch(Tick())

    def _on_events(self, events: list[ev.Event]) -> None:
        mission = self._desk.mission
        self._stirred.set()
        # At once, so that a job which is no longer wanted cannot take another step.
        self._supervisor.cancel_unwanted()
        if not all(isinstance(event, ev.Ticked | ev.Fact) for event in events):
            self._cards_due.set()
        for event in events if self._desk.config.desktop_notifications else ():
            if alert := alert_for(event, mission):
                notify_desktop(f"Pupitre · {mission.name}", alert)

    async def _answer(self, request: Request) -> Response:
        if self._parking:
            raise ConnectionAbortedError
        self._unrefused += 1
        response = await self._carry_out(request)
        if response.error:
            self._unrefused -= 1
        return response

    async def _carry_out(self, request: Request) -> Response:
        desk = self._desk
        self._requests += 1
        try:
            if not self._asked.is_set():
                desk.dispatch(ev.RunnerStarted())
            self._asked.set()
            if request.tool == "launch":
                launch(desk, request.arguments["revision"])
                self._cards.unwritten = {card.id for card in desk.mission.brief.cards}
                self._cards.leave_note(desk.folder)
                return Response("", error=False)
            if request.tool == "hold":
                return Response(
                    await aftermath.hold(desk, request.arguments["agent"], self._supervisor.stopped), error=False
                )
            if request.tool in aftermath.REQUESTS:
                await aftermath.REQUESTS[request.tool](desk, **request.arguments)
                return Response("", error=False)
            caller = Caller(desk, "user", desk.workspace.repository.top)
            return Response(*await Toolbox(USER_TOOLS).call(caller, request.tool, request.arguments))
        except Refusal as refusal:
            return Response(str(refusal), error=True)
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
            await self._write_cards(everything=due)
            await asyncio.sleep(_CARD_REST_SECONDS * len(self._desk.mission.brief.cards))

    async def _write_cards(self, *, everything: bool) -> None:
        async with self._writing:
            only = None if everything else set(self._cards.unwritten)
            moves = await asyncio.to_thread(self._cards.write, self._desk.mission, only)
        for card, column in moves.items():
            self._desk.dispatch(NoteMove(card, column))

    async def _wrap_up(self) -> None:
        desk = self._desk
        await self._write_cards(everything=True)
        if desk.mission.ended and desk.mission.launch and desk.mission.receipt is None:
            with suppress(Refused):
                await asyncio.to_thread(remove_trial, desk.workspace)
            await collect_what_is_left(desk)
            before = msgspec.json.decode(desk.folder.inventory.read_bytes(), type=receipt.Inventory)
            after = await asyncio.to_thread(receipt.take_inventory, desk.workspace.repository)
            desk.dispatch(ev.ReceiptTaken(receipt.changes(before, after)))
