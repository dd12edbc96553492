"""What happened. The journal stores these by class name and field, so neither may ever be renamed."""

from typing import Literal

from msgspec import Struct

from orchestrator.mission.brief import Brief, LeftOut, Reason, Settings
from orchestrator.mission.state import Actor, Approval, Launch, Notice, Report, TaskSpec, Usage, Verdict, Work
from orchestrator.mission.statuses import Status


class Event(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Fact(Event, frozen=True):
    """An event that needs no decision: the runner hands it in as a command."""


class Opened(Event, frozen=True):
    brief: Brief
    revision: int = 0


class Ticked(Event, frozen=True):
    now: float


class RunnerStarted(Fact, frozen=True):
    pass


class Parked(Fact, frozen=True):
    pass


class PlanProposed(Event, frozen=True):
    summary: str
    tasks: tuple[TaskSpec, ...]
    skipped: tuple[LeftOut, ...] = ()


class PlanningFailed(Event, frozen=True):
    reason: Reason


class Configured(Event, frozen=True):
    settings: Settings


class Launched(Event, frozen=True):
    launch: Launch


class TasksAdded(Event, frozen=True):
    tasks: tuple[TaskSpec, ...]


class TaskEdited(Event, frozen=True):
    spec: TaskSpec


class StatusChanged(Event, frozen=True):
    task: str
    status: Status
    reason: Reason | None = None


class Assigned(Event, frozen=True):
    task: str
    agent: str
    group: str | None
    model: str


class WorktreePrepared(Fact, frozen=True):
    task: str


class AgentReady(Fact, frozen=True):
    task: str


class StepsDeclared(Event, frozen=True):
    task: str
    steps: tuple[str, ...]


class StepChanged(Event, frozen=True):
    task: str
    index: int
    status: Literal["running", "done"]


class Reported(Event, frozen=True):
    task: str
    report: Report


class Collected(Event, frozen=True):
    agent: str
    work: Work | None


class Messaged(Fact, frozen=True):
    task: str
    text: str


class Delivered(Fact, frozen=True):
    """The first messages of a task, or the orchestrator's turn when there is no task, are in the conversation."""

    task: str | None
    count: int


class SentBack(Event, frozen=True):
    task: str
    fresh_conversation: bool


class Extended(Event, frozen=True):
    task: str
    minutes: float


class OverBudget(Event, frozen=True):
    task: str
    times: int


class BudgetSpent(Event, frozen=True):
    pass


class MergeRequested(Event, frozen=True):
    task: str


class Merged(Event, frozen=True):
    task: str
    commit: str


class MergeRejected(Event, frozen=True):
    task: str
    reason: Reason


class Reviewed(Fact, frozen=True):
    task: str
    comment: str
    met: tuple[tuple[str, str], ...]


class Overlapped(Event, frozen=True):
    task: str
    other: str
    files: tuple[str, ...]


class Timed(Fact, frozen=True):
    what: Literal["setup", "check"]
    seconds: float


class FinalChecked(Fact, frozen=True):
    failure: Reason | None


class Noticed(Fact, frozen=True):
    notice: Notice


class Woken(Event, frozen=True):
    pass


class TurnEnded(Event, frozen=True):
    reminded: bool = False


class TookOver(Event, frozen=True):
    reason: Reason


class CardMoved(Event, frozen=True):
    card: str
    column: str


class Used(Fact, frozen=True):
    task: str | None
    model: str
    usage: Usage


class Delayed(Event, frozen=True):
    """The API holds up a task, or the orchestrator when there is no task. With no reason, it no longer does."""

    task: str | None
    reason: Reason | None


class Looped(Event, frozen=True):
    task: str
    tool: str


class ApprovalAsked(Event, frozen=True):
    task: str
    approval: Approval


class ApprovalAnswered(Event, frozen=True):
    task: str
    verdict: Verdict


class Paused(Event, frozen=True):
    reason: Reason


class Resumed(Event, frozen=True):
    pass


class Ended(Event, frozen=True):
    phase: Literal["finished", "stopped"]
    summary: str
    by: Actor


class ChangesAsked(Event, frozen=True):
    spec: TaskSpec
    subject: str
    background: str
    user_branch: str | None


class Relaunched(Event, frozen=True):
    """The green light for the changes that were asked."""


class Held(Event, frozen=True):
    agent: str


class Released(Event, frozen=True):
    agent: str
    work: Work | None


class CheckTicked(Event, frozen=True):
    check: str
    done: bool


class Discarded(Event, frozen=True):
    reason: Reason
    user_branch: str | None


class PutAway(Fact, frozen=True):
    kept: tuple[Reason, ...]


class ReceiptTaken(Fact, frozen=True):
    changes: tuple[Reason, ...]


EVENTS: tuple[type[Event], ...] = (
    *(kind for kind in Event.__subclasses__() if kind is not Fact),
    *Fact.__subclasses__(),
)
