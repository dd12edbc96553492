"""How `pupitre report` reaches one task's tools: a socket of that task's own, one line of JSON each way."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from kanban.errors import Refusal
from orchestrator.i18n import _

VARIABLE = "PUPITRE_REPORT"
_REQUEST_BYTES = 1_000_000


@asynccontextmanager
async def listening(path: Path, call: Callable[[str, Any], Awaitable[tuple[str, bool]]]) -> AsyncIterator[None]:
    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, ValueError, msgspec.DecodeError):
            tool, arguments = msgspec.json.decode(await reader.readline(), type=tuple[str, dict[str, Any]])
            writer.write(msgspec.json.encode(await call(tool, arguments)) + b"\n")
        writer.close()

    server = await asyncio.start_unix_server(handle, path, limit=_REQUEST_BYTES)
    try:
        yield
    finally:
        server.close()


def send(tool: str, arguments: dict[str, Any]) -> None:
    if not (path := os.environ.get(VARIABLE)):
        raise Refusal(_("Only a program that a mission started can report. To steer a task, use: pupitre mission"))
    request = msgspec.json.encode([tool, arguments]) + b"\n"
    if len(request) > _REQUEST_BYTES:
        raise Refusal(_("A report holds at most {count} bytes. Shorten it.").format(count=_REQUEST_BYTES))
    try:
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(path)
            line.sendall(request)
            text, error = msgspec.json.decode(line.makefile("rb").readline(), type=tuple[str, bool])
    except (OSError, msgspec.DecodeError):
        raise Refusal(_("This task is no longer at work, so nothing was reported. See: pupitre status")) from None
    if error:
        raise Refusal(text)
