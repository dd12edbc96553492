"""Joins one runtime's conversation to the mission: its tools, its messages and its output."""

from collections.abc import Callable, Sequence
from typing import Any

from orchestrator import jsonl
from orchestrator.mission import events as ev
from orchestrator.mission.state import Task
from orchestrator.runner import output
from orchestrator.runner.desk import Desk
from orchestrator.runner.prompts import news
from orchestrator.runtimes.protocol import Output, Ready, Received, RuntimeEvent, Spent
from orchestrator.tools.registry import Toolbox
from orchestrator.tools.tool import Caller


class MissionLink:
    """For an agent's task, or for the orchestrator when there is no task."""

    def __init__(self, desk: Desk, task: Task | None, toolbox: Toolbox, caller: Callable[[], Caller]) -> None:
        self._desk = desk
        self._task = task.id if task else None
        self._toolbox = toolbox
        self._caller = caller
        self._output = desk.folder.output(task)
        jsonl.mend(self._output)

    @property
    def closed(self) -> bool:
        return self._toolbox.closed

    def messages(self) -> Sequence[str]:
        mission = self._desk.mission
        if self._task is not None:
            return mission.tasks[self._task].messages
        return [news(mission)] if mission.turn else []

    def emit(self, event: RuntimeEvent) -> None:
        match event:
            case Ready() if self._task is not None:
                self._desk.dispatch(ev.AgentReady(self._task))
            case Output():
                jsonl.append(self._output, event)
            case Spent(model, usage):
                self._desk.dispatch(ev.Used(self._task, model, usage))
            case Received(count):
                for text in self._shown_messages()[: count if self._task else None]:
                    self.emit(Output("message", text))
                self._desk.dispatch(ev.Delivered(self._task, count))

    def _shown_messages(self) -> Sequence[str]:
        if self._task is not None:
            return self.messages()
        return [notice.what.detail for notice in self._desk.mission.turn if notice.what.code == "user_says"]

    async def call(self, tool: str, arguments: Any) -> tuple[str, bool]:
        self.emit(output.of_call(tool, arguments))
        text, error = await self._toolbox.call(self._caller(), tool, arguments)
        if (key := self._desk.config.api_key) and len(key) > 12:  # A short one is a placeholder, and a common word.
            text = text.replace(key, "[API key]")
        self.emit(output.of_result(text))
        return text, error
