"""Start an outside agent's program, with pipes to it and a socket for `pupitre report`."""

import asyncio
import os
import shutil
import sysconfig
from asyncio.subprocess import PIPE, Process, SubprocessStreamProtocol
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

from orchestrator.base.i18n import _
from orchestrator.base.images import Image
from orchestrator.base.timeouts import happens
from orchestrator.mission.reasons import Code
from orchestrator.runtimes import report_line
from orchestrator.runtimes.protocol import Access, Failed, OutsideLink

_ENDING_SECONDS = 5
_DRAIN_SECONDS = 0.5
_MESSAGE_WAITS = "Not reported, since a message has come for you. Stop here: you will be given it next."


def failure(words: str) -> Failed:
    return Failed(Code.REPORTED_FAILED, detail=words)


class Child(SubprocessStreamProtocol):
    """A process with its own `exited` event: `Process.wait` also waits for background children that hold its pipes."""

    process: Process

    def __init__(self) -> None:
        super().__init__(limit=2**16, loop=asyncio.get_running_loop())
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()

    async def status(self, reading: asyncio.Task[None]) -> int | None:
        """Wait until the program has exited and its last output is read, and return its exit status."""
        await self.exited.wait()
        await asyncio.wait([reading], timeout=_DRAIN_SECONDS)
        return self.process.returncode


@asynccontextmanager
async def started(
    link: OutsideLink,
    arguments: Sequence[str],
    writable: Sequence[str],
    folder: Path,
    *,
    variables: Mapping[str, str] = {},
    stdin: IO[bytes] | int = PIPE,
    stderr: int = PIPE,
) -> AsyncIterator[Child]:
    """Run the program during this block, then wait for its end so that git sees all. It may read `folder`."""

    async def call(tool: str, given: Any) -> tuple[str | Image, bool]:
        return (_MESSAGE_WAITS, True) if tool == "report" and link.messages() else await link.call(tool, given)

    if (program := shutil.which(Path(arguments[0]).expanduser())) is None:
        raise failure(_("{program} is no longer installed.").format(program=arguments[0]))
    create_missing(writable)
    line = folder / "report"
    search_path = os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    access = Access(
        variables={**variables, report_line.VARIABLE: str(line), "PATH": search_path},
        writable=tuple(writable),
        readable=(str(folder), str(_installation(Path(program)))),
    )
    loop, child, transport = asyncio.get_running_loop(), Child(), None
    try:
        async with report_line.listening(line, call):
            with link.program([str(program), *arguments[1:]], access) as executable:
                transport, _protocol = await loop.subprocess_exec(
                    lambda: child, executable, stdin=stdin, stderr=stderr, start_new_session=True
                )
                child.process = Process(transport, child, loop)
                yield child
    finally:
        if transport:
            try:
                await happens(child.exited, _ENDING_SECONDS)
            finally:
                transport.close()


def create_missing(writable: Sequence[str]) -> None:
    """Create each absent path as a folder, since the sandbox can open only what exists."""
    for path in (Path(each).expanduser() for each in writable):
        if not path.exists():
            path.mkdir(parents=True, exist_ok=True)


def _installation(program: Path) -> Path:
    """The path that the sandbox must show for the program to run: for an npm package, all of node_modules."""
    real = program.resolve()
    return next((folder for folder in reversed(real.parents) if folder.name == "node_modules"), real)
