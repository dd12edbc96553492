"""What a runtime takes and gives. It is all plain data, so that a runtime could be on another machine."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from orchestrator.mission.brief import Level, Reason
from orchestrator.mission.state import Usage

OutputKind = Literal["thinking", "text", "tool", "result", "note", "message"]


class Assignment(Struct, frozen=True):
    specialist: str  # The whole system prompt.
    instruction: str  # The first message, when the conversation is new.
    model: str
    level: Level
    tools: list[dict[str, Any]]
    worktree: str
    conversation: str  # A file of the runtime's own, from which it goes on after a pause or a crash.
    retries: int


class Ready(Struct, frozen=True, tag=True):
    pass


class Output(Struct, frozen=True, tag=True):
    kind: OutputKind
    text: str


class Spent(Struct, frozen=True, tag=True):
    model: str
    usage: Usage


class Received(Struct, frozen=True, tag=True):
    """The first `count` messages are safely in the conversation."""

    count: int


RuntimeEvent = Ready | Output | Spent | Received


class Link(Protocol):
    def emit(self, event: RuntimeEvent) -> None: ...

    def messages(self) -> Sequence[str]:
        """Those not yet received."""

    async def call(self, tool: str, arguments: Any) -> tuple[str, bool]:
        """The tool's result, and whether it is an error."""

    @property
    def closed(self) -> bool:
        """A tool such as `report` has ended the work."""


class Failed(Exception):
    """This conversation cannot go on."""

    def __init__(self, code: str, *names: str, detail: str = "") -> None:
        super().__init__(code)
        self.reason = Reason(code, names, detail)


class Unavailable(Failed):
    """No conversation can go on for now, through no fault of this one."""


class Runtime(Protocol):
    async def run(self, assignment: Assignment, link: Link) -> str:
        """Work until the link closes or the model has nothing to add, and return its last words. Cancel to pause."""
