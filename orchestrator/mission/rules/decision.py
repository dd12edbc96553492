"""The events of one decision, each applied at once so that the next rule sees its effect."""

from orchestrator.mission import events as ev
from orchestrator.mission.apply import apply
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.plan import agent_name
from orchestrator.mission.state import Actor, Agent, Mission, Notice, Task
from orchestrator.mission.statuses import Status


def find_task(mission: Mission, typed: str) -> Task:
    """By id, or by a prefix that only one has."""
    matches = [typed] if typed in mission.tasks else [key for key in mission.tasks if typed and key.startswith(typed)]
    if len(matches) != 1:
        raise Rejected(Code.UNKNOWN_TASK, *(matches or mission.tasks), detail=typed)
    return mission.tasks[matches[0]]


def find_agent(mission: Mission, typed: str) -> Agent:
    if (agent := mission.agents.get(agent_name(typed))) is None:
        raise Rejected(Code.UNKNOWN_AGENT, *mission.agents, detail=typed)
    return agent


class Decision:
    def __init__(self, mission: Mission, by: Actor) -> None:
        self.mission = mission
        self.by = by
        self.events: list[ev.Event] = []

    def emit(self, event: ev.Event) -> None:
        self.mission = apply(self.mission, event)
        self.events.append(event)

    def set_status(self, task: Task, status: Status, reason: Reason | None = None) -> None:
        self.emit(ev.StatusChanged(task.id, status, reason))

    def tell(self, what: Reason, task: Task | None = None, *, urgent: bool = True) -> None:
        """Tell the orchestrator, unless there is none or it did this itself."""
        if not self.mission.brief.offline and self.by != "orchestrator":
            self.emit(ev.Noticed(Notice(what, task.id if task else None, urgent)))

    def trouble(self, task: Task, status: Status, reason: Reason) -> None:
        self.set_status(task, status, reason)
        self.tell(reason, task)

    def task(self, typed: str) -> Task:
        return find_task(self.mission, typed)

    def require_user(self) -> None:
        if self.by != "user":
            raise Rejected(Code.USER_ONLY)

    def require_live(self) -> None:
        if self.mission.ended:
            raise Rejected(Code.ENDED)
        if self.mission.launch is None or self.mission.phase == "proposed":
            raise Rejected(Code.NOT_LAUNCHED)

    def end(self, event: ev.Ended) -> None:
        for task in self.mission.having("proposed", "queued", "running", "paused") if self.mission.launch else ():
            self.set_status(
                task, "dropped", Reason(Code.MISSION_FINISHED if event.phase == "finished" else Code.MISSION_STOPPED)
            )
        for task in self.mission.having("review"):
            self.set_status(task, "review", Reason(Code.NOT_MERGED))
        self.emit(event)


def require_launched_and_kept(mission: Mission) -> None:
    if mission.launch is None:
        raise Rejected(Code.NOT_LAUNCHED)
    if mission.discarded:
        raise Rejected(Code.DISCARDED, detail=mission.discarded.detail)
