"""The conversation with one running Claude Code CLI: check its tools, send prompts, read its messages."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

import claude_agent_sdk as sdk

from orchestrator.mission.reasons import Code
from orchestrator.runtimes.claude_code.hooks import ROLL_CALL
from orchestrator.runtimes.claude_code.role import Role
from orchestrator.runtimes.claude_code.transcriber import Transcriber
from orchestrator.runtimes.protocol import SERVER, Failed, OutsideLink, Received

_POLL_SECONDS = 0.05
_WIND_UP_SECONDS = 3


async def roll_call(client: sdk.ClaudeSDKClient, role: Role) -> tuple[str, Transcriber]:
    """Wait until the CLI has Pupitre's tools, and check its other tools. Returns its model and its transcriber."""
    while role.served:
        servers = (await client.get_mcp_status())["mcpServers"]
        status = next((server["status"] for server in servers if server["name"] == SERVER), "absent")
        if status == "connected":
            break
        if status != "pending":
            raise Failed(Code.TOOLS_UNSERVED, detail=status)
        await asyncio.sleep(_POLL_SECONDS)
    await client.query(ROLL_CALL)
    reported = None
    async for message in client.receive_response():
        if isinstance(message, sdk.SystemMessage) and message.subtype == "init":
            role.check(message.data["tools"])
            reported = message.data
        elif isinstance(message, sdk.ResultMessage) and reported:
            return reported["model"], Transcriber(message)
    raise sdk.CLIConnectionError("no list of tools")


class Dialogue:
    def __init__(self, client: sdk.ClaudeSDKClient, link: OutsideLink, transcriber: Transcriber, model: str) -> None:
        self._client, self._link, self._transcriber, self._model = client, link, transcriber, model
        self._unread: tuple[str, int] | None = None  # The prompt on its way, and how many messages it holds.
        self._all_read = asyncio.Event()

    async def hold(self, opening: str, on_read: Callable[[], None]) -> str:
        await self._send(opening)
        forwarding = asyncio.create_task(self._forward())
        try:
            return await self._listen(on_read)
        except asyncio.CancelledError:
            forwarding.cancel()
            await self._wind_up()
            raise
        finally:
            forwarding.cancel()

    async def _send(self, *opening: str) -> None:
        messages, uuid = self._link.messages(), str(uuid4())
        words = "\n\n".join(filter(None, [*opening, *messages])) or "You were interrupted. Go on."
        self._unread = uuid, len(messages)
        self._all_read.clear()

        async def prompt() -> AsyncIterator[dict[str, Any]]:
            yield {"type": "user", "uuid": uuid, "message": {"role": "user", "content": words}}

        await self._client.query(prompt())

    async def _forward(self) -> None:
        with suppress(sdk.ClaudeSDKError):  # The listener meets the same end, and reports it.
            while True:
                await self._all_read.wait()
                await self._link.next_message()
                await self._send()

    def _mark_read(self, *prompts: str | None) -> bool:
        if self._unread is None or self._unread[0] not in prompts:
            return False
        count, self._unread = self._unread[1], None
        if count:
            self._link.emit(Received(count))
        self._all_read.set()
        return True

    async def _listen(self, on_read: Callable[[], None]) -> str:
        link = self._link
        async for message in self._client.receive_messages():
            if isinstance(message, sdk.UserMessage | sdk.StreamEvent):
                echoed = [message.uuid] if isinstance(message, sdk.UserMessage) else message.user_message_uuids or []
                if self._mark_read(*echoed):
                    on_read()
            for event in self._transcriber.events(message):
                link.emit(event)
            if isinstance(message, sdk.ResultMessage):
                if message.is_error and not link.closed:
                    raise self._transcriber.failure(message, self._model)
                self._mark_read(message.user_message_uuid, *message.user_message_uuids or ())
                if link.closed or not (self._unread or link.messages()):
                    return message.result or ""
        raise sdk.CLIConnectionError("no answer")

    async def _wind_up(self) -> None:
        """Interrupt the turn and read it to its end, where the CLI reports its cost and saves the conversation."""
        with suppress(TimeoutError, sdk.ClaudeSDKError, Failed):
            async with asyncio.timeout(_WIND_UP_SECONDS):
                if not self._link.closed:
                    await self._client.interrupt()
                async for message in self._client.receive_response():
                    for event in self._transcriber.events(message):
                        self._link.emit(event)
