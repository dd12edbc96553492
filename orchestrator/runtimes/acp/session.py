"""One task's conversation with an agent that is running."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any, TypeVar

from acp import PROTOCOL_VERSION, RequestError
from acp.client.connection import ClientSideConnection
from acp.schema import HttpHeader, HttpMcpServer, TextContentBlock
from msgspec.structs import astuple

from orchestrator.base.i18n import _
from orchestrator.journal.output import Output
from orchestrator.mission.brief import OWN_DEFAULT
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Usage
from orchestrator.runtimes.acp.listener import Listener
from orchestrator.runtimes.acp.wire import Wire
from orchestrator.runtimes.child import failure
from orchestrator.runtimes.handover import BY_COMMAND, Handover
from orchestrator.runtimes.protocol import SERVER, Assignment, Failed, OutsideLink, Ready, Spent

# An agent may take the server and never start it, as Gemini CLI does in a folder that it does not trust.
_BY_MCP = f"`declare_steps`, `step` and `report` are tools of the MCP server `{SERVER}`.\nWithout it, {BY_COMMAND}"
_GO_ON = "You were interrupted. Your last action may have run in part: check, then go on with the task."
_LAST_WORD_SECONDS = 2
_STARTING_SECONDS = 0.5
_Answer = TypeVar("_Answer")


async def _once_started(request: Callable[[], Awaitable[_Answer]]) -> _Answer:
    """On a busy machine, OpenCode refuses requests while it starts. The mission limits how long a start may take."""
    while True:
        try:
            return await request()
        except RequestError as error:
            if "ServiceUnavailableError" not in str(error.data):
                raise
        await asyncio.sleep(_STARTING_SECONDS)


class Session:
    def __init__(
        self,
        agent: ClientSideConnection,
        wire: Wire,
        listener: Listener,
        assignment: Assignment,
        link: OutsideLink,
        handover: Handover,
    ) -> None:
        self._agent = agent
        self._wire = wire
        self._listener = listener
        self._assignment = assignment
        self._link = link
        self._handover = handover
        self._model = assignment.model
        self._id = ""

    async def work(self, command: str, *, choose_model: bool) -> None:
        link, handover = self._link, self._handover
        hello = await self._agent.initialize(protocol_version=PROTOCOL_VERSION)
        if hello.protocol_version != PROTOCOL_VERSION:
            message = _("It speaks version {theirs} of the Agent Client Protocol, and Pupitre version {ours}.")
            raise failure(message.format(theirs=hello.protocol_version, ours=PROTOCOL_VERSION))
        can = hello.agent_capabilities
        async with AsyncExitStack() as stack:
            servers = []
            if can and can.mcp_capabilities and can.mcp_capabilities.http:
                url, token = await stack.enter_async_context(link.served())
                header = HttpHeader(name="Authorization", value=f"Bearer {token}")
                servers.append(HttpMcpServer(type="http", name=SERVER, url=url, headers=[header]))
            remembers, options = await self._open(servers, can_load=bool(can and can.load_session))
            if choose_model:
                await self._choose_model(options)
            link.emit(Ready())
            # An agent asks before a command only if its own settings say so.
            if refusal := await link.approval(command):
                await link.call("report", {"status": "blocked", "summary": refusal})
                return
            self._listener.live = True
            if remembers:
                await self._turn("\n\n".join(handover.receive(link)) or _GO_ON)
            else:
                handover.record.session, handover.record.cost = None, 0
                await self._turn(handover.from_the_start(link, _BY_MCP if servers else BY_COMMAND))
            while not link.closed and link.messages():
                await self._turn("\n\n".join(handover.receive(link)))

    async def _open(self, servers: list[Any], *, can_load: bool) -> tuple[bool, Sequence[Any]]:
        """Load the task's session or start one. Returns whether it was loaded, and the session's options."""
        folder, earlier = self._assignment.worktree, self._handover.record.session
        if earlier and can_load:
            with suppress(RequestError):
                loaded = await _once_started(
                    lambda: self._agent.load_session(cwd=folder, session_id=earlier, mcp_servers=servers)
                )
                self._id = earlier
                return True, loaded.config_options or ()
        created = await _once_started(lambda: self._agent.new_session(cwd=folder, mcp_servers=servers))
        self._id = created.session_id
        if earlier:
            self._link.emit(Output("note", _("Its earlier conversation cannot be loaded, so it gets the task again.")))
        return False, created.config_options or ()

    async def _choose_model(self, options: Sequence[Any]) -> None:
        option = next((each for each in options if each.category == "model"), None)
        wanted, self._model = self._model, str(option.current_value) if option else OWN_DEFAULT
        if wanted in (OWN_DEFAULT, self._model):
            return
        if option:
            with suppress(RequestError):
                await self._agent.set_config_option(config_id=option.id, session_id=self._id, value=wanted)
                self._model = wanted
                return
        self._link.emit(Output("note", _("It does not offer {model}, so it uses its own model.").format(model=wanted)))

    async def _turn(self, text: str) -> None:
        heard = partial(self._handover.heard_in, self._id)
        self._listener.begin_turn(heard)
        prompt = asyncio.create_task(
            self._agent.prompt(session_id=self._id, prompt=[TextContentBlock(type="text", text=text)])
        )
        giving_way = asyncio.create_task(self._give_way_to_a_message())
        try:
            await asyncio.wait([prompt])
        finally:
            giving_way.cancel()
            if not prompt.done():  # A report or a pause. It tells its usage only once its turn ends.
                with suppress(ConnectionError, TimeoutError):
                    async with asyncio.timeout(_LAST_WORD_SECONDS):
                        await self._agent.cancel(session_id=self._id)
                        await asyncio.wait([prompt])
            self._count()
            if prompt.done() and not prompt.cancelled():
                prompt.exception()  # Or asyncio would log one that comes after a report.
            prompt.cancel()
        if (why := prompt.result().stop_reason) == "refusal":
            self._handover.record.session = None  # A session that holds the declined turn would be declined again.
            self._handover.save()
            raise Failed(Code.MODEL_REFUSED)
        heard()
        if why in ("max_tokens", "max_turn_requests"):
            self._link.emit(Output("note", _("Its turn was cut short ({why}).").format(why=why)))

    async def _give_way_to_a_message(self) -> None:
        """When a message comes, cancel the turn between two tools: ACP takes no prompt in mid-turn."""
        await self._link.next_message()
        await self._listener.between_tools.wait()
        with suppress(ConnectionError):
            await self._agent.cancel(session_id=self._id)

    def _count(self) -> None:
        record, total, cost = self._handover.record, self._listener.session_cost, None
        if total is not None:
            cost = total - record.cost if total >= record.cost else total  # Some count anew in each process.
            record.cost = total
            self._handover.save()
        read, written, cached, stored = (count or 0 for count in astuple(self._wire.take_tokens()))
        self._link.emit(Spent(self._model, Usage(read, written, cached, stored, cost)))
