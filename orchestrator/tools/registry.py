"""Who has which tools. A tool that is not in a caller's box is neither offered nor run."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from orchestrator.mission.brief import Refused
from orchestrator.reasons import explain
from orchestrator.tools.agent_tools import PROGRESS
from orchestrator.tools.file_tools import READING, WRITING
from orchestrator.tools.mission_tools import PLANNING, STEERING, USER_ONLY
from orchestrator.tools.tool import Caller, Tool, ToolError

ORCHESTRATOR_TOOLS = (*PLANNING, *STEERING, *READING)
USER_TOOLS = (*STEERING, *USER_ONLY)
WORK_TOOLS = (*READING, *WRITING)


def agent_tools(allowed: Sequence[str]) -> tuple[Tool, ...]:
    return (*PROGRESS, *(tool for tool in WORK_TOOLS if tool.name in allowed))


class Toolbox:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self.closed = False

    @property
    def definitions(self) -> list[dict[str, Any]]:
        return [tool.definition for tool in self._tools.values()]

    async def call(self, caller: Caller, name: str, arguments: Any) -> tuple[str, bool]:
        """The result as text, and whether it is an error."""
        if (tool := self._tools.get(name)) is None:
            return f"You have no tool {name}. Yours are: {', '.join(self._tools) or 'none'}.", True
        try:
            result = await tool.run(caller, tool.read(arguments))
        except Refused as refused:
            return explain(refused.reason), True
        except ToolError as error:
            return _encodable(str(error)), True
        except OSError as error:
            return f"{name} failed: {error.strerror}.", True
        self.closed = self.closed or tool.closes
        return _encodable(result) if isinstance(result, str) else msgspec.json.encode(result).decode(), False


def _encodable(text: str) -> str:
    """git prints file names and lines as they are, UTF-8 or not."""
    return text.encode(errors="replace").decode()
