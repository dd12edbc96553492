"""Run a schedule again with other durations, keeping the order that the queue gave. Quick enough to sample."""

from collections.abc import Sequence
from heapq import heappop, heappush

from orchestrator.forecast.schedule import ENDS, MERGES, Schedule
from orchestrator.mission.overlap import meeting_patterns
from orchestrator.mission.state import Mission


class Replay:
    def __init__(self, mission: Mission, schedule: Schedule) -> None:
        tasks = [mission.tasks[slot.task] for slot in schedule.slots]
        self._agents, self._under_way = mission.settings.agents, schedule.under_way
        self._most_checks = mission.settings.most_checks
        self._setups = [slot.setup for slot in schedule.slots]
        self._numbers = [task.number for task in tasks]
        self._holds_agent = [task.status != "review" for task in tasks]
        # By kind of event, then by slot: the slots that wait for it.
        self._frees: tuple[list[list[int]], ...] = ([[] for _task in tasks], [[] for _task in tasks])
        self._waits = [0] * len(tasks)
        index_of = {task.id: index for index, task in enumerate(tasks)}
        meeting = meeting_patterns(pattern for task in tasks for pattern in task.spec.files)
        last_on: dict[str, list[int]] = {}
        last_of: dict[str, int] = {}
        for index, (task, slot) in enumerate(zip(tasks, schedule.slots, strict=True)):
            if index >= self._under_way:
                awaited = {(MERGES, index_of[need]) for need in task.spec.needs if need in index_of}
                met = {other for pattern in task.spec.files for other in meeting[pattern]}
                awaited |= {(MERGES, earlier) for pattern in met for earlier in last_on.get(pattern, ())}
                if task.spec.owner in last_of:
                    awaited.add((ENDS, last_of[slot.agent]))
                for what, earlier in awaited:
                    self._frees[what][earlier].append(index)
                self._waits[index] = len(awaited)
            for pattern in task.spec.files:
                last_on[pattern] = [index, *(last_on.get(pattern, ()) if index < self._under_way else ())]
            if self._holds_agent[index]:
                last_of[slot.agent] = index

    def merge_times(self, work: Sequence[float], check: float, merges: Sequence[float]) -> list[float]:
        """When each slot is merged, given each slot's seconds of work and of merging."""
        setups, frees, waits, holds_agent = self._setups, self._frees, self._waits.copy(), self._holds_agent
        coming = sorted((setups[index] + work[index], ENDS, index) for index in range(self._under_way))
        ready = [index for index in range(self._under_way, len(waits)) if not waits[index]]
        free = self._agents - sum(holds_agent[: self._under_way])
        merged, now, checking, last_merge = [0.0] * len(waits), 0.0, 0, 0.0
        to_merge: list[tuple[int, int]] = []
        while True:
            while ready and free > 0:
                index, free = heappop(ready), free - 1
                heappush(coming, (now + setups[index] + work[index], ENDS, index))
            if not coming:
                return merged
            now, what, index = heappop(coming)
            if what == ENDS:
                free += holds_agent[index]
                heappush(to_merge, (self._numbers[index], index))
            else:
                merged[index], checking = now, checking - 1
            for waiting in frees[what][index]:
                waits[waiting] -= 1
                if not waits[waiting]:
                    heappush(ready, waiting)
            if to_merge and checking < self._most_checks:
                index, checking = heappop(to_merge)[1], checking + 1
                last_merge = max(now + check, last_merge) + merges[index]
                heappush(coming, (last_merge, MERGES, index))
