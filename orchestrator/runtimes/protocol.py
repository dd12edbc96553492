"""What a runtime takes and gives. It is all plain data, so that a runtime could be on another machine."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from orchestrator.base.images import Image
from orchestrator.journal.output import Output
from orchestrator.mission.brief import Level
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Usage, UsageWindow

SERVER = "mission"  # The MCP server through which an outside program gets Pupitre's tools.


class Assignment(Struct, frozen=True):
    specialist: str  # The whole system prompt.
    instruction: str  # The first message, when the conversation is new.
    model: str
    level: Level
    tools: list[dict[str, Any]]
    worktree: str
    conversation: str  # A file of the runtime's own, from which it goes on after a pause or a crash.
    retries: int
    allowed: tuple[str, ...] = ()  # The specialist's perimeter, for a runtime that has tools of its own.
    attachments: tuple[str, ...] = ()  # Files that the instruction names. A runtime may show the images with it.


class Ready(Struct, frozen=True, tag=True):
    pass


class Requesting(Struct, frozen=True, tag=True):
    """A request that costs money comes next. The link may refuse it, by raising `Unavailable`."""


class Spent(Struct, frozen=True, tag=True):
    model: str
    usage: Usage


class Subscription(Struct, frozen=True, tag=True):
    """How much of the user's subscription is used."""

    windows: tuple[UsageWindow, ...]


class Received(Struct, frozen=True, tag=True):
    """The first `count` messages are safely in the conversation."""

    count: int


class Delayed(Struct, frozen=True, tag=True):
    """Why the model is not answering; None once it does again."""

    reason: Reason | None


class Called(Struct, frozen=True, tag=True):
    """A tool of the runtime's own has answered."""

    tool: str
    arguments: Any
    result: str


RuntimeEvent = Called | Ready | Requesting | Output | Spent | Subscription | Received | Delayed


class Access(Struct, frozen=True):
    """What an outside program needs besides the user's environment and its worktree."""

    variables: dict[str, str] = {}
    writable: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()  # Even inside what is writable.
    passed_on: tuple[str, ...] = ()  # Prefixes of the variables that whoever starts it may add.


class Link(Protocol):
    def emit(self, event: RuntimeEvent) -> None: ...

    def messages(self) -> Sequence[str]:
        """The messages for the model that it has not received yet."""

    async def call(self, tool: str, arguments: Any) -> tuple[str | Image, bool]:
        """Run a tool. Returns its result, and whether that is an error."""

    @property
    def closed(self) -> bool:
        """Whether a tool such as `report` has ended the work."""


class OutsideLink(Link, Protocol):
    """The link of a runtime that is another program."""

    async def next_message(self) -> None:
        """Wait until `messages` is not empty."""

    async def approval(self, command: str) -> str | None:
        """Call before a command of the runtime's own. None if it may run, else what to tell the model."""

    def program(self, arguments: Sequence[str], access: Access) -> AbstractContextManager[Path]:
        """An executable that runs these arguments, then its own, within the caller's limits and for this block only."""

    def served(self) -> AbstractAsyncContextManager[tuple[str, str]]:
        """Serve the link's tools over MCP. Gives the URL, and a token that is valid during this block only."""


class Failed(Exception):
    """This conversation cannot go on."""

    def __init__(self, code: Code, *names: str, detail: str = "") -> None:
        super().__init__(code)
        self.reason = Reason(code, names, detail)


class Unavailable(Failed):
    """An outage, such as a refused key or a spent quota, that stops every conversation for now."""


class Runtime(Protocol):
    async def run(self, assignment: Assignment, link: OutsideLink) -> str:
        """Work until the link closes or the model has nothing to add, and return its last words. Cancel to pause."""
