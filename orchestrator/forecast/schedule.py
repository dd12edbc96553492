"""Play the rest of a mission through the real queue, on a simulated clock."""

from bisect import insort
from collections.abc import Mapping
from heapq import heappop, heappush

from msgspec import Struct
from msgspec.structs import replace

from orchestrator.mission import events as ev
from orchestrator.mission.queue import in_queue_order, next_assignment
from orchestrator.mission.rules.decision import Decision
from orchestrator.mission.rules.follow_up import start
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.statuses import ACCOMPLISHED

ENDS, MERGES = 0, 1
LOOKAHEAD = 120  # The queue chooses among so many ready tasks, which bounds the cost of a huge plan.


class Slot(Struct):
    """A task's place in the schedule, in seconds from now."""

    task: str
    agent: str
    start: float
    setup: float
    end: float
    after: int | None  # The slot whose end or merge let it start.
    merged: float = 0


class Schedule(Struct):
    slots: list[Slot]  # In the order that they start.
    under_way: int  # So many of the first had started already.
    most_at_once: int

    @property
    def seconds(self) -> float:
        return max((slot.merged for slot in self.slots), default=0)

    def critical_path(self) -> list[str]:
        """From the last merge, back through what each task waited for: a need, a file or an agent."""
        path = []
        slot = max(self.slots, key=lambda slot: slot.merged, default=None)
        while slot:
            path.append(slot.task)
            slot = None if slot.after is None else self.slots[slot.after]
        return path[::-1]


def as_if_running(mission: Mission) -> Mission:
    """The mission as if it were running now, with every proposed, paused, blocked or failed task resumed."""

    def taken_up(task: Task) -> Task:
        if task.status in ("proposed", "blocked", "failed"):
            return replace(task, status="queued", since=None)
        return replace(task, status="running" if task.status == "paused" else task.status, since=None)

    tasks = {key: taken_up(task) for key, task in mission.tasks.items()}
    agents = {
        name: agent if agent.task and tasks[agent.task].status == "running" else replace(agent, task=None)
        for name, agent in mission.agents.items()
    }
    return replace(mission, phase="running", budget_spent=False, red_base=None, tasks=tasks, agents=agents)


class Simulation:
    """Simulates the queue of a running mission, given the seconds of each task, a set-up, a check and a merge."""

    def __init__(self, mission: Mission, work: Mapping[str, float], setup: float, check: float, merge: float) -> None:
        self._mission, self._work, self._setup, self._check, self._merge = mission, work, setup, check, merge
        # While nothing is sent back, a waiting task keeps its rank.
        self._queue = in_queue_order(mission)
        self._ranks = {task.id: rank for rank, task in enumerate(self._queue)}
        self._unmet = {
            task.id: {need for need in task.spec.needs if mission.tasks[need].status not in ACCOMPLISHED}
            for task in self._queue
        }
        self._needed_by: dict[str, list[Task]] = {}
        for task in self._queue:
            for need in self._unmet[task.id]:
                self._needed_by.setdefault(need, []).append(task)

    def run(self, agents: int) -> Schedule:
        mission = self._mission
        brief = replace(mission.brief, settings=replace(mission.settings, agents=agents))
        self._decision = Decision(replace(mission, brief=brief), "runner")
        self._slots: list[Slot] = []
        self._coming: list[tuple[float, int, int]] = []
        self._set_up = {task.agent for task in mission.tasks.values() if task.attempt.stage != "preparing"}
        self._set_up |= {agent.name for agent in mission.agents.values() if agent.seconds}
        # The queue is not asked again and again about tasks whose needs are unmet.
        self._offered = [task for task in self._queue if not self._unmet[task.id]]
        self._missing = {key: len(needs) for key, needs in self._unmet.items()}
        for task in mission.having("running", "review"):
            self._book(task, task.agent or "", 0, None)
        under_way, most = len(self._slots), self._start_what_can(0, None)
        to_merge: list[tuple[int, int]] = []
        checking, last_merge = 0, 0.0
        while self._coming:
            now, what, index = heappop(self._coming)
            task = self._decision.mission.tasks[self._slots[index].task]
            if what == ENDS:
                self._end(task)
                heappush(to_merge, (task.number, index))
            else:
                self._slots[index].merged, checking = now, checking - 1
                self._accomplish(task)
            if to_merge and checking < brief.settings.most_checks:
                checking, last_merge = checking + 1, max(now + self._check, last_merge) + self._merge
                heappush(self._coming, (last_merge, MERGES, heappop(to_merge)[1]))
            most = max(most, self._start_what_can(now, index))
        return Schedule(self._slots, under_way, most)

    def _book(self, task: Task, agent: str, now: float, after: int | None) -> None:
        setup = 0 if agent in self._set_up else self._setup
        self._set_up.add(agent)
        end = now + setup + self._work[task.id]
        heappush(self._coming, (end, ENDS, len(self._slots)))
        self._slots.append(Slot(task.id, agent, now, setup, end, after))

    def _start_what_can(self, now: float, after: int | None) -> int:
        while self._offered and (found := next_assignment(self._decision.mission, self._offered[:LOOKAHEAD])):
            task, agent = found
            start(self._decision, task, agent)
            self._offered = [other for other in self._offered if other is not task]
            self._book(task, agent, now, after)
        return len(self._decision.mission.busy_agents)

    def _end(self, task: Task) -> None:
        if task.status == "running":
            self._decision.emit(ev.Collected(task.agent or "", None))
            self._decision.set_status(task, "review")

    def _accomplish(self, task: Task) -> None:
        self._decision.set_status(task, "merged")
        for waiting in self._needed_by.get(task.id, ()):
            self._missing[waiting.id] -= 1
            if not self._missing[waiting.id]:
                insort(self._offered, waiting, key=lambda each: self._ranks[each.id])
