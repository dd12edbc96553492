"""Who has which tools. A tool that is not in a caller's box is neither offered nor run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from kanban.model.errors import UserError
from orchestrator.base.images import Image
from orchestrator.mission.reasons import Rejected
from orchestrator.tools.agent_tools import PROGRESS
from orchestrator.tools.approval import asking_first
from orchestrator.tools.file_tools import EDIT, READ, WRITE
from orchestrator.tools.mission_tools import PLANNING, STEERING
from orchestrator.tools.search_tools import SEARCHING
from orchestrator.tools.shell_tool import BASH
from orchestrator.tools.tool import Caller, Result, Tool, ToolError, no_such_tool
from orchestrator.views.reasons import explain

_READING = (READ, *SEARCHING)
WORK_TOOLS = (*_READING, WRITE, EDIT, BASH)
_TAKING_TASKS = ("propose_plan", "add_tasks")
# The API runs this one itself.
WEB_SEARCH = {"type": "web_search_20260318", "name": "web_search", "allowed_callers": ["direct"]}


def reading_tools(allowed: Sequence[str]) -> tuple[Tool, ...]:
    return tuple(tool for tool in _READING if tool.name in allowed)


def orchestrator_tools(allowed: Sequence[str], *, router: bool = False) -> tuple[Tool, ...]:
    """Whatever is listed, it gets nothing but reading and mission tools."""
    tools = (*PLANNING, *STEERING, *reading_tools(allowed))
    return tuple(replace(tool, needs_levels=router) if tool.name in _TAKING_TASKS else tool for tool in tools)


def work_tools(allowed: Sequence[str]) -> tuple[Tool, ...]:
    return tuple(asking_first(tool) if tool.name == "Bash" else tool for tool in WORK_TOOLS if tool.name in allowed)


def agent_tools(allowed: Sequence[str], task: Tool) -> tuple[Tool, ...]:
    return (*PROGRESS, *work_tools(allowed), *([task] if task.name in allowed else []))


class Toolbox:
    def __init__(self, tools: Iterable[Tool], *, web_search: bool = False) -> None:
        self._server_tools = [WEB_SEARCH] if web_search else []
        self._tools = {tool.name: tool for tool in tools}
        self.closed = False

    @property
    def definitions(self) -> list[dict[str, Any]]:
        return [*(tool.definition for tool in self._tools.values()), *self._server_tools]

    async def call(self, caller: Caller, name: str, arguments: Any) -> Result:
        if (tool := self._tools.get(name)) is None:
            return no_such_tool(name, self._tools)
        try:
            result = await tool.run(caller, tool.read(arguments, exact=True))
        except Rejected as refused:
            return explain(refused.reason), True
        except (ToolError, UserError) as error:
            return _encodable(str(error)), True
        except OSError as error:
            return f"{name} failed: {error.strerror}.", True
        self.closed = self.closed or tool.closes
        if isinstance(result, Image):
            return result, False
        return _encodable(result) if isinstance(result, str) else msgspec.json.encode(result).decode(), False


def _encodable(text: str) -> str:
    """git prints file names and lines as they are, UTF-8 or not."""
    return text.encode(errors="replace").decode()
