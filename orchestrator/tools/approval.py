"""The opt-in mode in which the user approves each command before it runs."""

from dataclasses import replace

from orchestrator.mission import commands as cmd
from orchestrator.tools.shell_tool import BashInput
from orchestrator.tools.tool import Caller, Tool, ToolError


def asking_first(bash: Tool) -> Tool:
    async def run(caller: Caller, given: BashInput) -> object:
        await require_approval(caller, given.command)
        return await bash.run(caller, given)

    return replace(bash, run=run)


async def require_approval(caller: Caller, command: str) -> None:
    state = caller.state
    if not state.mission.settings.sandbox.ask:
        return
    # A task shows one request at a time, so one verdict would otherwise answer all its parallel commands.
    async with caller.asking:
        state.dispatch(cmd.AskApproval(caller.task, command))
        await state.until(lambda mission: mission.tasks[caller.task].attempt.approval is None)
        verdict = state.mission.tasks[caller.task].attempt.verdict
    if verdict is None or not verdict.approved:
        note = f" They say: {verdict.note}" if verdict and verdict.note else ""
        raise ToolError(f"The user did not approve this command, so it was not run.{note}")
