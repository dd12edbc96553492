"""A mission at one moment. Times are seconds on the runner's clock, which stands still when no runner runs."""

from functools import cached_property
from itertools import count
from typing import Annotated, Literal

from msgspec import Meta

from orchestrator.mission.brief import Brief, Data, LeftOut, Level, Settings
from orchestrator.mission.reasons import Code, Finding, Reason
from orchestrator.mission.statuses import SETTLED, Status

Phase = Literal["planning", "proposed", "running", "paused", "interrupted", "finished", "stopped"]
Stage = Literal["preparing", "starting", "working", "reported"]
Actor = Literal["user", "orchestrator", "runner"]

MISSION_WORKTREE = ""  # Among the names of the agents whose worktrees the user is in.


class TaskSpec(Data, frozen=True):
    id: Annotated[str, Meta(description="Short and unique, such as login-api.")]
    title: str
    instruction: Annotated[str, Meta(description="All that the agent must know: what to do, where, and how to check.")]
    minutes: Annotated[float, Meta(description="Honest wall-clock minutes for an agent; fractions are allowed.")]
    cards: Annotated[tuple[str, ...], Meta(description="Full ids of the cards it works on.")] = ()
    level: Annotated[Level | None, Meta(description="The cheapest that will do. It chooses the model.")] = None
    group: Annotated[str | None, Meta(description="The group whose speciality fits; none for a generalist.")] = None
    owner: Annotated[str | None, Meta(description="Only when one given agent must do it.")] = None
    needs: Annotated[tuple[str, ...], Meta(description="Ids of the tasks that must be merged first.")] = ()
    files: Annotated[tuple[str, ...], Meta(description="Paths or globs it is expected to change.")] = ()


class Step(Data, frozen=True):
    title: str
    status: Literal["pending", "running", "done"] = "pending"
    seconds: float | None = None  # Into the task, when its status last changed.


class Report(Data, frozen=True):
    status: Literal["done", "blocked", "failed"]
    summary: Annotated[
        str, Meta(description="What you did and how you checked it; or what stops you, or your question.")
    ]
    manual_checks: Annotated[tuple[str, ...], Meta(description="What a person should still check by hand.")] = ()
    options: Annotated[
        tuple[str, ...], Meta(description="When blocked on a choice that is the user's: the answers to pick from.")
    ] = ()

    def followed_by(self, later: "Report") -> "Report":
        """One account of work that was sent back and reported again."""
        summary = later.summary if self.summary in later.summary else f"{self.summary}\n\n{later.summary}"
        return Report(later.status, summary, tuple(dict.fromkeys([*self.manual_checks, *later.manual_checks])))


class Exchange(Data, frozen=True):
    """An agent's question, and the answer that it went on with."""

    question: str
    answer: str
    by: Actor


class Work(Data, frozen=True):
    """What git holds of a task."""

    commit: str
    changed: bool
    uncommitted_ref: str | None = None
    uncommitted_files: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # The first of those that its commits change.
    more_files: int = 0


class UsageWindow(Data, frozen=True):
    """One of a subscription's limits, as Claude Code last told it."""

    name: str  # Such as five_hour or seven_day.
    used: float | None  # 1 is all of it.
    resets_at: float | None  # Unix time.


class Usage(Data, frozen=True):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = 0.0  # None once a model with no known price has taken part.

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Approval(Data, frozen=True):
    """A command that waits for the user."""

    request: int  # Never used twice in a mission, so that an answer fits one command only.
    command: str


class Verdict(Data, frozen=True):
    approved: bool
    note: str = ""


class Update(Data, frozen=True, tag="update"):
    """The user's newer commits, to be taken into the mission branch."""

    branch: str
    commit: str  # What is merged.
    base: str  # What the mission's own commits then follow. Both have the files of the user's commit.
    rebase_onto: str | None = None  # The user's commit, if the branch is to shed history that they rewrote.

    @property
    def subject(self) -> None:
        return None


class Revert(Data, frozen=True, tag="revert"):
    subject: str
    tasks: tuple[str, ...]  # The last merged first.
    user_branch: str | None


class PullRequest(Data, frozen=True):
    """As it was last seen on GitHub."""

    url: str
    state: Literal["open", "merged", "closed"]
    commit: str = ""  # The latest of the mission branch that it holds.
    merges: int = 0  # It holds the tasks whose `merge_order` is no higher.
    merge_commit: str | None = None  # What its merge, squash or rebase made of it.


class Attempt(Data, frozen=True):
    """One try at a task, by one agent. Each assignment starts a new one."""

    number: int = 0  # Zero until the task is first assigned.
    agent: str | None = None
    model: str | None = None
    stage: Stage = "preparing"
    ready_by: float | None = None
    steps: tuple[Step, ...] = ()
    approval: Approval | None = None
    verdict: Verdict | None = None  # On the last command that waited.
    looped: bool = False
    overlaps: dict[str, tuple[str, ...]] = {}  # By task, the files in which the two would conflict.
    machine: str | None = None  # The worker that has it, or had it last.


class Task(Data, frozen=True):
    spec: TaskSpec
    number: int  # Names its files and refs, since its id is a model's free text.
    status: Status = "proposed"
    reason: Reason | None = None
    mark: Literal["new", "changed", "added"] | None = None  # Against the previous plan, or after the green light.
    revises: str | None = None  # The card or task whose result the user commented on.
    background: str = ""
    takes: Update | None = None  # The update that it makes, since git alone could not.
    remarks: tuple[str, ...] = ()  # The keys of the pull request's comments or checks that it answers.
    attempt: Attempt = Attempt()  # The latest.
    runs: int = 0  # How many times it started or resumed.
    conversation: int = 1
    messages: tuple[str, ...] = ()
    sent_back: int = 0  # The later it was sent back, the higher.

    seconds: float = 0
    since: float | None = None  # When its clock was started, while that runs.
    extra_minutes: float = 0
    overruns: int = 0
    usage: Usage = Usage()

    report: Report | None = None  # The latest.
    account: Report | None = None  # All its reports of done work, as one.
    exchanges: tuple[Exchange, ...] = ()
    work: Work | None = None
    merging: bool = False
    merge_commit: str | None = None
    merge_order: int = 0
    together: tuple[str, ...] = ()  # The tasks of its latest merge, when one check covered several.
    flaky: bool = False  # The check of that merge passed only on a retry.
    rejection: Reason | None = None  # Why its last merge did not happen.
    refused_commit: str | None = None  # The inspection refused it, so nothing may be built on it.
    held_request: int = 0  # The number of its held findings, counted with the commands that wait.
    accepted: tuple[Finding, ...] = ()
    review: str | None = None
    met: tuple[tuple[str, str], ...] = ()  # The checklist items that the reviewer saw met, each with its card.

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def agent(self) -> str | None:
        return self.attempt.agent

    @property
    def at_work(self) -> bool:
        """It runs, and its agent has not reported yet."""
        return self.status == "running" and self.attempt.stage != "reported"

    @property
    def handing_in(self) -> bool:
        """Its agent has reported, and its work is being collected."""
        return self.status == "running" and self.attempt.stage == "reported"

    @property
    def question(self) -> Report | None:
        """The report with which its agent waits for an answer."""
        asks = self.status == "blocked" and self.reason is not None and self.reason.code == Code.REPORTED_BLOCKED
        return self.report if asks else None

    @property
    def reports(self) -> list[Report]:
        """Its account of done work, then its latest report if that says something else."""
        latest = self.report if self.report and self.report.status != "done" else None
        return [each for each in (self.account, latest) if each]

    @property
    def tries(self) -> int:
        """Its attempts, less those that only took the user's answer."""
        return self.attempt.number - sum(exchange.by == "user" for exchange in self.exchanges)

    @property
    def held_findings(self) -> tuple[Finding, ...]:
        return self.reason.findings if self.reason and self.reason.code == Code.HELD_FOR_USER else ()

    @property
    def must_commit_anew(self) -> bool:
        return self.work is not None and self.work.commit == self.refused_commit

    @property
    def withdrawn(self) -> bool:
        return self.revises is not None and self.reason == Reason(Code.DROPPED)

    @property
    def reverted(self) -> bool:
        return self.reason == Reason(Code.REVERTED)


class Agent(Data, frozen=True):
    name: str
    group: str | None
    # Held until its work is safe in git, which is a little after the task has stopped running.
    task: str | None = None
    last_task: str | None = None
    seconds: float = 0
    usage: Usage = Usage()


class Notice(Data, frozen=True):
    """News for the orchestrator. An urgent one wakes it; the others wait for its next turn."""

    what: Reason
    task: str | None = None
    urgent: bool = True


class Launch(Data, frozen=True):
    base: str
    user_branch: str | None
    by: str
    at: str
    cast: int = 0  # Which set of names its agents get.


class Mission(Data, frozen=True, dict=True):
    brief: Brief
    phase: Phase = "planning"
    reason: Reason | None = None
    revision: int = 0
    summary: str = ""
    tasks: dict[str, Task] = {}
    skipped: tuple[LeftOut, ...] = ()
    removed: tuple[str, ...] = ()  # Titles of the previous plan's tasks that this one lacks.
    agents: dict[str, Agent] = {}
    launch: Launch | None = None
    clock: float = 0
    elapsed: float = 0  # The part of the clock that is charged.
    budget_spent: bool = False
    inbox: tuple[Notice, ...] = ()
    turn: tuple[Notice, ...] = ()  # Taken from the inbox, and not yet in the orchestrator's conversation.
    turns: int = 0
    thinking: bool = False
    reminded: bool = False
    question: str = ""  # The orchestrator's last words, while they ask the user something.
    taken_over: Reason | None = None
    moved_cards: dict[str, str] = {}
    closing_summary: str = ""
    receipt: tuple[Reason, ...] | None = None
    usage: Usage = Usage()
    subscription: tuple[UsageWindow, ...] = ()
    usage_by_level: dict[str, Usage] = {}
    dollars: float = 0  # The part of the cost that is known.
    timings: dict[str, tuple[float, ...]] = {}  # The seconds that `setup` and `check` took.
    base_checked: str | None = None  # The `check` that was run on the starting commit.
    red_base: Reason | None = None  # Its failure, until the user goes on or changes it, or a merge passes.
    final_checked: bool = False
    final_failure: Reason | None = None
    held: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()  # The manual checks that the user has made.
    discarded: Reason | None = None
    kept_worktrees: tuple[Reason, ...] | None = None  # Once a discarded mission's worktrees have been put away.
    branch_change: Update | Revert | None = None  # Asked for, and not yet made.
    change_refused: Reason | None = None  # Why the last one was not made.
    changed_to: str | None = None  # The commit that the last one made, until the next merge.
    updated: Update | None = None  # The last one that was made.
    pull_request: PullRequest | None = None
    parked: bool = False
    requests: int = 0  # How many commands and held tasks have waited for the user.
    delay: Reason | None = None  # Why the orchestrator's model is not answering.

    @property
    def name(self) -> str:
        return self.brief.name

    @property
    def settings(self) -> Settings:
        return self.brief.settings

    @property
    def branch(self) -> str:
        return f"pupitre/{self.name}"

    @property
    def ended(self) -> bool:
        return self.phase in ("finished", "stopped")

    @property
    def live(self) -> bool:
        return self.launch is not None and not self.ended

    @property
    def unattended(self) -> bool:
        """The runner merges and finishes by itself."""
        return self.brief.offline or self.taken_over is not None

    @property
    def merges_by_itself(self) -> bool:
        return self.settings.auto_merge or self.unattended

    @property
    def latest_commit(self) -> str:
        """Where its branch starts again, should the user have deleted it."""
        last = max(self.tasks.values(), key=lambda task: task.merge_order)
        return self.changed_to or last.merge_commit or (self.launch.base if self.launch else "HEAD")

    @property
    def has_result(self) -> bool:
        """Work was merged, even if it was reverted since: that may have to be landed too."""
        return not self.discarded and any(task.status == "merged" or task.reverted for task in self.tasks.values())

    @property
    def over_cap(self) -> bool:
        return self.settings.max_cost is not None and self.dollars >= self.settings.max_cost

    @property
    def on_autopilot(self) -> bool:
        """Changes that the user asks for have a green light of their own."""
        return self.settings.autopilot and not any(task.revises or task.takes for task in self.tasks.values())

    @property
    def base_check_due(self) -> bool:
        unchecked = self.settings.check not in (None, self.base_checked)
        return self.phase == "running" and unchecked and not self.having("merged")

    @property
    def final_check_due(self) -> bool:
        wanted = self.phase == "finished" and self.settings.final_check and self.having("merged")
        return bool(wanted) and not self.final_checked

    @property
    def all_settled(self) -> bool:
        return all(task.status in SETTLED for task in self.tasks.values())

    @property
    def busy_agents(self) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.task is not None]

    @property
    def awaiting_acceptance(self) -> list[Task]:
        return [] if self.ended else [task for task in self.tasks.values() if task.held_findings]

    @cached_property
    def origins(self) -> dict[str, str]:
        """The column that each card came from."""
        return {card.id: card.column for card in self.brief.cards}

    @cached_property
    def claimants(self) -> list[Task]:
        """A task holds its files until it is merged, since the next one starts from the mission branch."""
        return self.having("running", "paused", "review")

    @property
    def agent_minutes(self) -> float:
        return round(sum(task.spec.minutes for task in self.tasks.values() if task.status != "dropped"), 4)

    def having(self, *statuses: Status) -> list[Task]:
        return [task for task in self.tasks.values() if task.status in statuses]

    def unused_task_id(self, stem: str) -> str:
        return next(key for number in count(1) if (key := f"{stem}-{number}") not in self.tasks)

    def group_of_agent(self, name: str, otherwise: str | None = None) -> str | None:
        if name in self.agents:
            return self.agents[name].group
        return next((key for key, group in self.brief.groups.items() if name in group.members), otherwise)

    def group_of(self, spec: TaskSpec) -> str | None:
        return self.group_of_agent(spec.owner, spec.group) if spec.owner else spec.group

    def model_of(self, task: Task) -> str:
        return task.attempt.model or self.brief.model(task.spec.level, self.group_of(task.spec))
