"""Joins one runtime's conversation to the mission: its tools, its messages and its output."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from orchestrator.base import jsonl
from orchestrator.base.images import Image
from orchestrator.journal import output
from orchestrator.journal.output import Output
from orchestrator.journal.standing import standing_file
from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Mission, Task
from orchestrator.runner.sessions.prompts import news
from orchestrator.runner.sessions.repetition import Repetition
from orchestrator.runner.state_owner import StateOwner
from orchestrator.runtimes.protocol import (
    Access,
    Called,
    Delayed,
    Failed,
    Ready,
    Received,
    Requesting,
    RuntimeEvent,
    Spent,
    Subscription,
    Unavailable,
)
from orchestrator.runtimes.relay import without_key
from orchestrator.tools.approval import require_approval
from orchestrator.tools.mcp_transport import serve_tools
from orchestrator.tools.registry import Toolbox
from orchestrator.tools.tool import Caller, ToolError
from orchestrator.workspace.worktrees.outside import outside_program


def autopilot_allows_more(mission: Mission) -> bool:
    return not mission.on_autopilot or standing_file(Path(mission.brief.root)).spend(mission.name, mission.dollars)


class MissionLink:
    """For an agent's task, or for the orchestrator when there is no task."""

    def __init__(self, state: StateOwner, task: Task | None, toolbox: Toolbox, caller: Callable[[], Caller]) -> None:
        self._state = state
        self._task = task.id if task else None
        self.toolbox = toolbox
        self.caller = caller
        self._output = state.folder.output(task)
        self._repetition, self._loops = Repetition(), 0
        jsonl.mend(self._output)

    @property
    def closed(self) -> bool:
        return self.toolbox.closed

    def messages(self) -> Sequence[str]:
        mission = self._state.mission
        if self._task is not None:
            return mission.tasks[self._task].messages
        return [news(mission)] if mission.turn else []

    def emit(self, event: RuntimeEvent) -> None:
        match event:
            case Ready() | Requesting() if self._state.mission.over_cap:
                raise Unavailable(Code.COST_CAP, detail=f"{self._state.mission.dollars:.2f}")
            case Ready() | Requesting() if not autopilot_allows_more(self._state.mission):
                raise Unavailable(Code.AUTOPILOT_SPENT)
            case Ready() if self._task is not None:
                self._state.dispatch(ev.AgentReady(self._task))
            case Output():
                text = without_key(event.text, self._state.config.secrets)
                # An outside runtime's own tools do not pass through `call`.
                text = output.of_result(text).text if event.kind in ("tool", "result") else text
                jsonl.append(self._output, replace(event, text=text))
            case Called(tool) if self._repetition.closes_a_loop(event):
                self._note_loop(tool)
            case Spent(model, usage):
                self._state.dispatch(ev.Used(self._task, model, usage))
                autopilot_allows_more(self._state.mission)  # So that its other missions know at once.
            case Subscription(windows) if windows != self._state.mission.subscription:
                self._state.dispatch(ev.SubscriptionUsed(windows))
            case Delayed(reason):
                self._state.dispatch(cmd.NoteDelay(self._task, reason))
            case Received(count):
                for text in self._shown_messages()[: count if self._task else None]:
                    self.emit(Output("message", text))
                self._state.dispatch(ev.Delivered(self._task, count))

    def _note_loop(self, tool: str) -> None:
        self._loops += 1
        if self._task is not None and self._state.mission.tasks[self._task].at_work:
            self._state.dispatch(cmd.NoteLoop(self._task, tool))
        elif self._loops > 1:  # The orchestrator or a reviewer, which cannot be paused.
            raise Failed(Code.KEEPS_LOOPING, tool)

    def _shown_messages(self) -> Sequence[str]:
        if self._task is not None:
            return self.messages()
        return [notice.what.detail for notice in self._state.mission.turn if notice.what.code == Code.USER_SAYS]

    async def call(self, tool: str, arguments: Any) -> tuple[str | Image, bool]:
        self.emit(output.of_call(tool, arguments))
        text, error = await self.toolbox.call(self.caller(), tool, arguments)
        text = text if isinstance(text, Image) else without_key(text, self._state.config.secrets)
        self.emit(Output("result", str(text)))
        self.emit(Called(tool, arguments, str(text)))
        return text, error

    async def next_message(self) -> None:
        await self._state.until(lambda _mission: bool(self.messages()))

    async def approval(self, command: str) -> str | None:
        caller = self.caller()
        if caller.worktree:
            await caller.worktree.share_mission_branch()
        try:
            await require_approval(caller, command)
        except ToolError as refusal:
            return str(refusal)
        return None

    def program(self, arguments: Sequence[str], access: Access) -> AbstractContextManager[Path]:
        caller = self.caller()
        return outside_program(
            caller.worktree or caller.folder,
            arguments,
            variables=access.variables,
            writable=[Path(path).expanduser().resolve() for path in access.writable],
            readable=[Path(path).expanduser().resolve() for path in access.readable],
            passed_on=access.passed_on,
        )

    def served(self) -> AbstractAsyncContextManager[tuple[str, str]]:
        return serve_tools(self.toolbox.definitions, self.call)


class SubagentLink(MissionLink):
    """Its output, cost and delays are its parent's task's. Its parent's messages are not for it."""

    def __init__(
        self, state: StateOwner, task: Task, toolbox: Toolbox, caller: Callable[[], Caller], name: str
    ) -> None:
        super().__init__(state, task, toolbox, caller)
        self._name = name

    def messages(self) -> Sequence[str]:
        return ()

    def emit(self, event: RuntimeEvent) -> None:
        if not isinstance(event, Ready):
            super().emit(replace(event, subagent=self._name) if isinstance(event, Output) else event)
