"""Joins a runtime's conversation to one answer."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from pathlib import Path
from typing import Any, cast

from orchestrator.asking.answer import Answer, Listener
from orchestrator.base.i18n import _
from orchestrator.base.images import Image
from orchestrator.journal import output
from orchestrator.journal.output import Output
from orchestrator.runtimes.builtin.conversation import Conversation
from orchestrator.runtimes.protocol import Access, RuntimeEvent, Spent
from orchestrator.tools.mcp_transport import serve_tools
from orchestrator.tools.registry import Toolbox
from orchestrator.tools.tool import Caller, StateOwner
from orchestrator.workspace.worktrees.outside import outside_program

# No orchestrator and no budget watch over a question.
_MOST_TURNS = 50
_MOST_CALLS = 200  # Claude Code does not tell its turns.
_MOST_REPEATS = 4
_MATCHED_FILE = re.compile(r"^(.+?)(?::|$)", re.MULTILINE)


class AnswerLink:
    def __init__(
        self, answer: Answer, listener: Listener, toolbox: Toolbox, folder: Path, skills: tuple[str, ...] = ()
    ) -> None:
        self._answer, self._listener, self.toolbox = answer, listener, toolbox
        # Reading tools never look at the mission.
        self._caller = Caller(cast(StateOwner, None), "runner", folder, skills=skills)
        self.folder = folder
        self._turns = 0
        self._calls = Counter[str]()
        self._settled = ""  # The text of the replies that arrived whole.

    @property
    def closed(self) -> bool:
        repeats = max(self._calls.values(), default=0)
        return self._turns >= _MOST_TURNS or self._calls.total() >= _MOST_CALLS or repeats >= _MOST_REPEATS

    def messages(self) -> Sequence[str]:
        return ()

    def emit(self, event: RuntimeEvent) -> None:
        answer = self._answer
        match event:
            case Spent():
                self._turns += 1
                self._settled = answer.text
            case Output("text", text):
                answer.text += text
            case Output("note"):  # A retry starts its reply again.
                answer.text = self._settled
            case Output("tool") if answer.text:
                answer.text = answer.text.rstrip() + "\n\n"
        if isinstance(event, Output):
            self._listener(answer, event)

    async def call(self, tool: str, arguments: Any) -> tuple[str | Image, bool]:
        self._answer.text = self._settled = ""  # What comes before a look at the files is not the answer yet.
        self._calls[repr((tool, arguments))] += 1
        self.emit(output.of_call(tool, arguments))
        text, error = await self.toolbox.call(self._caller, tool, arguments)
        if not error:
            folder = self.folder
            seen = [arguments["file_path"]] if tool == "Read" else []
            if tool == "Grep":
                seen = [path for path in _MATCHED_FILE.findall(str(text)) if os.path.lexists(folder / path)]
            for path in dict.fromkeys(seen):
                self._answer.add_source({"path": os.path.relpath(folder / path, folder)})
        return text, error

    async def next_message(self) -> None:
        await asyncio.Event().wait()  # Nobody writes to an answer.

    async def approval(self, command: str) -> str | None:
        return "You can only read."

    def program(self, arguments: Sequence[str], access: Access) -> AbstractContextManager[Path]:
        return outside_program(self.folder, arguments, variables=access.variables, passed_on=access.passed_on)

    def served(self) -> AbstractAsyncContextManager[tuple[str, str]]:
        return serve_tools(self.toolbox.definitions, self.call)

    def take_citations(self, conversation: Conversation) -> None:
        """Add the web pages that the conversation cites to the sources. Web searches run at the API, not here."""
        for block in (block for message in conversation.messages for block in message["content"]):
            for cited in block.get("citations") or ():
                if url := cited.get("url"):
                    self._answer.add_source({"title": cited.get("title") or url, "url": url})
            if block["type"] == "web_search_tool_result" and isinstance(failure := block.get("content"), dict):
                self.note(_("A web search failed ({code}).").format(code=failure.get("error_code")))

    def note(self, words: str) -> None:
        if words not in self._answer.notes:
            self._answer.notes.append(words)
            self._listener(self._answer, Output("note", words))
