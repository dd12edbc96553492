"""Check the merges that wait ahead of their turn, each on top of those before it.

The branch still moves one merge at a time, through every gate. The train only has the check's first run ready, for
the very commit that the branch would move to. It keeps nothing that a crash could lose.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from orchestrator.base.timeouts import happens
from orchestrator.mission.rules.follow_up import may_merge
from orchestrator.mission.state import Task, Work
from orchestrator.runner.executor import Executor
from orchestrator.runner.inspection_gate import findings_accepted
from orchestrator.runner.state_owner import StateOwner
from orchestrator.workspace.worktrees.checking import check, check_again, failure_of_merge
from orchestrator.workspace.worktrees.merging import Candidate, candidate_of


@dataclass
class _Car:
    task: str
    work: Work | None
    commands: tuple[str | None, str | None, float]
    top: str  # What the next car is built on.
    candidate: Candidate | None = None  # None if it is expected to be refused. It only keeps its turn.
    berth: int = 0
    run: asyncio.Task[str | None] | None = None

    @property
    def failed(self) -> bool:
        run = self.run
        return bool(run and run.done() and not run.cancelled() and (run.exception() or run.result()))


class Train:
    def __init__(self, state: StateOwner, executor: Executor) -> None:
        self._state, self._executor = state, executor
        self._cars: list[_Car] = []
        self._berths: dict[int, asyncio.Task[str | None]] = {}  # Until their checks have really ended.
        self._halvings = 0
        self._stirred = asyncio.Event()
        state.listeners.append(lambda _events: self._stirred.set())

    def first_of(self, waiting: Sequence[str]) -> str:
        return next((car.task for car in self._cars if car.task in waiting), waiting[0])

    def built(self, task: Task) -> Candidate | None:
        self._drop_stale_cars()
        return next((car.candidate for car in self._cars if car.task == task.id), None)

    async def check(self, task: Task, candidate: str) -> bool:
        """As `checking.check`, for the merge whose turn it is."""
        workspace = self._state.workspace
        tip = workspace.tip()
        if not self._state.mission.settings.check:
            return await check(workspace, self._executor.check, tip, candidate)
        self._drop_stale_cars()
        if not (self._cars and self._cars[0].candidate and self._cars[0].candidate.commit == candidate):
            self._uncouple(0)
            self._cars.append(_Car(task.id, task.work, self._commands, candidate))
            self._stirred.set()
        car = self._cars[0]
        if car.run:
            await asyncio.wait([car.run])
        if car.run and not car.run.cancelled() and not car.run.exception():
            berth, failure = car.berth, car.run.result()
        else:
            berth, failure = 0, await failure_of_merge(workspace, self._executor.check, tip, candidate)
        if not failure:
            return False
        # Checks may get in each other's way, over a port or the processor. So only one that ran alone blames a task.
        in_company = bool(berth or self._berths)
        await self._clear()
        await check_again(workspace, partial(self._executor.check, berth=berth), tip, candidate)
        self._halvings += in_company
        return True

    async def run(self) -> None:
        """Add cars behind the merge under way, for as long as there is one."""
        try:
            while True:
                self._stirred.clear()
                self._drop_stale_cars()
                if task := self._next_task():
                    await self._couple(task)
                else:
                    await happens(self._stirred, None)
        finally:
            await self._clear()

    @property
    def _commands(self) -> tuple[str | None, str | None, float]:
        settings = self._state.mission.settings
        return settings.setup, settings.check, settings.check_minutes

    def _next_task(self) -> Task | None:
        mission = self._state.mission
        width = mission.settings.most_checks >> self._halvings
        if not 0 < len(self._cars) < width or len(self._berths) >= width or any(car.failed for car in self._cars):
            return None
        aboard = {car.task for car in self._cars}
        return next((t for t in mission.tasks.values() if may_merge(t, mission) and t.id not in aboard), None)

    async def _couple(self, task: Task) -> None:
        assert task.work is not None
        state, last = self._state, self._cars[-1]
        car = _Car(task.id, task.work, self._commands, last.top)
        with suppress(Exception):  # Its own turn will say why.
            if not task.together:
                candidate = await asyncio.to_thread(candidate_of, state.workspace, task, task.work.commit, last.top)
                await findings_accepted(state, task, candidate.start, candidate.commit)
                car.candidate, car.top = candidate, candidate.commit
        if not (self._cars and self._cars[-1] is last):
            return
        self._cars.append(car)
        if car.candidate:
            car.berth = next(berth for berth in count(1) if berth not in self._berths and not self._taken(berth))
            failure = partial(self._executor.check, berth=car.berth)
            car.run = asyncio.create_task(failure_of_merge(state.workspace, failure, last.top, car.top))
            self._berths[car.berth] = car.run
            car.run.add_done_callback(partial(self._ended, car.berth))

    def _taken(self, berth: int) -> bool:
        """A check that failed is repeated where it ran."""
        return any(car.berth == berth for car in self._cars)

    def _ended(self, berth: int, run: asyncio.Task[str | None]) -> None:
        del self._berths[berth]
        if not run.cancelled():
            run.exception()  # It is raised again, if it lasts, when the check is run in its turn.
        self._stirred.set()

    def _drop_stale_cars(self) -> None:
        mission = self._state.mission
        for car in list(self._cars):
            task = mission.tasks[car.task]
            if may_merge(task, mission) and (task.work, self._commands) == (car.work, car.commands):
                continue
            place = self._cars.index(car)
            only_kept_its_turn = place > 0 and car.top == self._cars[place - 1].top
            at_the_tip = place == 0 and car.top == self._state.workspace.repository.tip(mission.branch)
            if not (only_kept_its_turn or at_the_tip):
                self._uncouple(place)
                return
            del self._cars[place]

    def _uncouple(self, place: int) -> None:
        for car in self._cars[place:]:
            if car.run:
                car.run.cancel()
        del self._cars[place:]

    async def _clear(self) -> None:
        self._uncouple(0)
        if self._berths:
            await asyncio.wait(list(self._berths.values()))
