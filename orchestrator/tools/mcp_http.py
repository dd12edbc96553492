"""The HTTP side of the mission's MCP server: who is let in, and how it ends. It needs the extra `mcp`."""

import asyncio
import secrets
import socket
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from orchestrator.runtimes.protocol import SERVER
from orchestrator.tools.mcp_server import tool_server
from orchestrator.tools.tool import Call, Result

MAX_REQUEST_BYTES = 4 * 1024 * 1024
_LAST_ANSWERS_SECONDS = 2


async def serve_until(
    over: asyncio.Event, listener: socket.socket, token: str, definitions: Sequence[dict[str, Any]], call: Call
) -> None:
    calls = _Calls(call, over)
    hosts = [f"{name}:{listener.getsockname()[1]}" for name in ("127.0.0.1", "localhost")]
    sessions = StreamableHTTPSessionManager(
        tool_server(SERVER, definitions, calls.answer),
        stateless=True,  # Nothing expires, however long an agent goes without a call.
        security_settings=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        ),
        max_request_body_size=MAX_REQUEST_BYTES,
    )

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        shown = dict(scope["headers"]).get(b"authorization", b"")
        if secrets.compare_digest(shown, f"Bearer {token}".encode()) and not over.is_set():
            await sessions.handle_request(scope, receive, send)
        else:
            await PlainTextResponse("A valid token is required.", 401)(scope, receive, send)

    quiet: dict[str, Any] = {"log_config": None, "access_log": False, "proxy_headers": False, "lifespan": "off"}
    config = uvicorn.Config(admit, http="h11", ws="none", timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS, **quiet)

    class Server(uvicorn.Server):
        def capture_signals(self) -> Any:
            return nullcontext()  # They are the runner's.

        async def main_loop(self) -> None:
            await over.wait()
            for task in calls.running:
                task.cancel()

    async with sessions.run():
        await Server(config).serve([listener])


class _Calls:
    """Each runs as a task apart from its request, so that a cancelled one is still answered."""

    def __init__(self, call: Call, over: asyncio.Event) -> None:
        self._call = call
        self._over = over
        self.running: set[asyncio.Future[Any]] = set()

    async def answer(self, name: str, arguments: Any) -> Result:
        if not self._over.is_set():
            task = asyncio.ensure_future(self._call(name, arguments))
            self.running.add(task)
            task.add_done_callback(self.running.discard)
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()
            if not task.cancelled():
                return task.result()
        return "This conversation is over.", True
