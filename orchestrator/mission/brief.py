"""What a mission is given: cards, groups and settings, as they were when it was planned."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from orchestrator.mission.reasons import Reason

Level = Literal["low", "medium", "high", "extreme"]
Kind = Literal["builtin", "claude-code", "acp", "command"]

READ_ONLY_KINDS = ("builtin", "claude-code")  # Those whose tools can be kept from writing.
OWN_DEFAULT = "default"  # In place of a model, when the runtime chooses it.
DEFAULT_AGENTS = 4
MAX_AGENTS = 8
MAX_POOL_AGENTS = 64
MAX_ATTEMPTS = 3
MAX_TASKS = 1000
ANSWER_TOKENS = 32_000  # The longest answer that the builtin runtime asks for.


class Data(Struct, frozen=True, omit_defaults=True):
    pass


class SentCard(Data, frozen=True):
    id: str
    title: str
    column: str
    description: str = ""
    labels: tuple[str, ...] = ()
    checklist: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    priority: str | None = None
    group: str | None = None
    level: Level | None = None
    minutes: float | None = None
    comments: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()  # Paths from the board's folder.
    allow: tuple[str, ...] = ()  # Paths where what the inspection would hold is accepted beforehand.


class LeftOut(Data, frozen=True):
    """A card that was sent, and that the plan does not cover."""

    card: str
    reason: Reason


class Group(Data, frozen=True):
    specialist: str
    speciality: str = ""
    members: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    instructions: str = ""
    model: str | None = None
    runtime: str | None = None
    notes: tuple[str, ...] = ()  # What was removed from its file's wishes, and why.
    folder: str = ""  # Its skill's, if that holds other files than SKILL.md.
    worker: str | None = None  # The label that its agents ask of a worker.


class Program(Data, frozen=True):
    """What a runtime's name stands for."""

    kind: Kind
    command: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()  # Its own state.
    models: dict[Level, str] = {}  # For a program that does not run Anthropic's.


class Sandbox(Data, frozen=True):
    """The limits of agents' commands, and what the user lets through them."""

    bubblewrap: bool = False
    why_not: Reason | None = None
    wrapper: tuple[str, ...] = ()
    network: bool = True
    ask: bool = False
    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    sockets: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    landlock: int = 0  # Its version, where it stands in for bubblewrap. `why_not` is then about bubblewrap.
    package_logins: Literal["none", "withheld", "given"] = "none"

    @property
    def confines(self) -> bool:
        return self.bubblewrap or bool(self.landlock)


class Pool(Data, frozen=True):
    """The Temporal server through which workers are reached."""

    address: str
    insecure: bool = False
    save_seconds: float = 15
    lost_seconds: float = 30


class Settings(Data, frozen=True):
    models: dict[Level, str]
    orchestrator_model: str
    minutes: float | None = None
    agents: int = DEFAULT_AGENTS
    router: bool = True
    auto_merge: bool = False
    setup: str | None = None
    check: str | None = None
    check_minutes: float = 30
    final_check: str | None = None
    preview: str | None = None
    review: bool = False
    allow: tuple[str, ...] = ()  # Paths that the inspection passes over.
    max_cost: float | None = None
    ready_seconds: float = 60
    sandbox: Sandbox = Sandbox()
    autopilot: bool = False  # It counts towards the autopilot's limit too, until the user gives it a cap of their own.
    checks_at_once: int | None = None  # By default, as many as agents.
    pool: Pool | None = None
    check_worker: str | None = None  # The label that checks ask of a worker.

    @property
    def most_agents(self) -> int:
        return MAX_POOL_AGENTS if self.pool else MAX_AGENTS

    @property
    def most_checks(self) -> int:
        return (self.checks_at_once or self.agents) if self.check else 1


class Ratio(Data, frozen=True):
    """How an actual figure compares with the expected one, in natural logarithms."""

    shift: float = 0
    by_trait: dict[str, float] = {}  # Added to the shift, for a level or a group.
    doubt: float = 0.6  # The deviation of the error that all tasks of a mission share.
    spread: float = 0.6  # That of each task's own.


class Calibration(Data, frozen=True):
    """What the repository's past missions teach. The defaults are the prior."""

    tasks: int = 0
    missions: int = 0
    time: Ratio = Ratio()
    cost: Ratio = Ratio()
    first_try: dict[str, float] = {}  # By trait, and under "" for all.
    timings: dict[str, float] = {}  # The usual seconds of `setup` and `check`.
    rates: dict[str, float] = {}  # The usual dollars of a minute's work, for each model that has a price.
    steering_minutes: float = 0.25  # The orchestrator's own work, for each task.


class Brief(Data, frozen=True):
    name: str
    root: str
    board: str
    settings: Settings
    generalist: Group
    groups: dict[str, Group] = {}
    column: str | None = None
    objective: str | None = None
    cards: tuple[SentCard, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    offline: bool = False
    # With --base: what the user typed, and its commit. Otherwise the mission starts from HEAD at the green light.
    base_name: str | None = None
    base: str | None = None
    language: str = "en"
    # The user's own label for an endpoint that is not a hosted model, shown wherever its replies are.
    notice: str = ""
    # Tells which settings changed between the plan and the launch.
    fingerprint: dict[str, str] = {}
    orchestrator: Group = Group("orchestrator")
    # Those that `Task` may name. Read one through `specialist`, which completes its instructions.
    specialists: dict[str, Group] = {}
    # The repository's CLAUDE.md or AGENTS.md. It ends every agent's instructions, and is stored once.
    conventions: str = ""
    programs: dict[str, Program] = {}
    calibration: Calibration = Calibration()

    def group(self, name: str | None) -> Group:
        return self._with_conventions(self.groups[name] if name else self.generalist)

    @property
    def leader(self) -> Group:
        return self._with_conventions(self.orchestrator)

    def specialist(self, name: str) -> Group:
        return self._with_conventions(self.specialists[name])

    def _with_conventions(self, group: Group) -> Group:
        return replace(group, instructions=f"{group.instructions}\n\n{self.conventions}") if self.conventions else group

    @property
    def skill_folders(self) -> tuple[str, ...]:
        groups = (self.orchestrator, self.generalist, *self.groups.values(), *self.specialists.values())
        return tuple(group.folder for group in groups if group.folder)

    @property
    def reviewer_model(self) -> str:
        reviewer = self.specialists.get("reviewer")
        return (reviewer.model if reviewer else None) or self.settings.models["medium"]

    def program(self, runtime: str | None) -> Program:
        return self.programs.get(runtime or "", Program("builtin"))

    def model(self, level: Level | None, group: str | None) -> str:
        chosen = self.groups[group] if group else self.generalist
        program = self.program(chosen.runtime)
        # Claude Code needs models of its own where the builtin runtime's are another provider's.
        shares_levels = program.kind == "builtin" or (program.kind == "claude-code" and not program.models)
        models = self.settings.models if shares_levels else program.models
        if self.settings.router and level in models:
            return models[level]
        return chosen.model or (models["medium"] if program.kind == "builtin" else OWN_DEFAULT)
