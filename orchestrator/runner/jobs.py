"""The runner's effects. Each does what the journal says is intended, is safe to repeat, and hands in its outcome."""

import logging

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import Reason, Refused
from orchestrator.mission.state import Task
from orchestrator.reasons import explain
from orchestrator.runner import prompts
from orchestrator.runner.desk import Desk
from orchestrator.runner.link import MissionLink
from orchestrator.runtimes.protocol import Assignment, Failed, Output, Unavailable
from orchestrator.specialists import load_specialists
from orchestrator.tools.registry import ORCHESTRATOR_TOOLS, Toolbox, agent_tools
from orchestrator.tools.tool import Caller
from orchestrator.workspace.merging import merge
from orchestrator.workspace.workspace import COMMAND_SECONDS
from orchestrator.workspace.worktree import Worktree

_REMINDERS = 2
_PLANNING_RETRIES = 3  # Someone is waiting at the screen.

log = logging.getLogger(__name__)


def reason_for(error: Exception) -> Reason:
    """No fault may leave a task running with nobody on it, or stuck without a reason."""
    if isinstance(error, Refused | Failed):
        return error.reason
    log.error("unexpected fault", exc_info=error)
    return Reason("workspace" if isinstance(error, OSError) else "internal", detail=f"{type(error).__name__}: {error}")


def _base(desk: Desk) -> str:
    assert desk.mission.launch is not None
    return desk.mission.launch.base


async def work(desk: Desk, agent: str, key: str) -> None:
    try:
        await desk.workspace.prepare(agent, desk.mission.tasks[key], desk.mission)
        desk.dispatch(ev.WorktreePrepared(key))
        await _converse(desk, desk.mission.tasks[key], desk.workspace.of_agent(agent))
    except Unavailable as outage:
        desk.dispatch(cmd.Suspend(outage.reason))
    except Exception as error:
        task = desk.mission.tasks[key]
        if task.status == "running" and task.stage != "reported":
            desk.dispatch(cmd.GiveUp(key, "failed" if isinstance(error, Failed) else "blocked", reason_for(error)))


async def _converse(desk: Desk, task: Task, worktree: Worktree) -> None:
    mission = desk.mission
    group = mission.brief.group(mission.group_of_agent(task.agent or ""))
    toolbox = Toolbox(agent_tools(group.tools))
    caller = Caller(desk, "runner", worktree.path, task.id, worktree)
    link = MissionLink(desk, task, toolbox, lambda: caller)
    assignment = Assignment(
        specialist=prompts.system_prompt(group.instructions, mission.brief.language),
        instruction=prompts.first_message_of_task(mission, task, worktree.path, desk.workspace.repository.top),
        model=mission.model_of(task),
        level=task.spec.level or "medium",
        tools=toolbox.definitions,
        worktree=str(worktree.path),
        conversation=str(desk.folder.conversation(task)),
        retries=desk.config.retries,
    )
    for reminders_left in range(_REMINDERS, -1, -1):
        await desk.runtime.run(assignment, link)
        if link.closed:
            return
        if reminders_left:
            desk.dispatch(ev.Messaged(task.id, prompts.REPORT_REMINDER))
    raise Failed("no_report")


async def collect(desk: Desk, agent: str, key: str) -> None:
    task = desk.mission.tasks[key]
    try:
        # Before it is prepared, the worktree still holds the agent's previous task.
        found = None if task.stage == "preparing" else await desk.workspace.collect(agent, task)
    except Exception as error:
        desk.dispatch(cmd.Collect(agent, None, reason_for(error)))
    else:
        desk.dispatch(cmd.Collect(agent, found))


async def merge_task(desk: Desk, key: str) -> None:
    task = desk.mission.tasks[key]
    assert task.work is not None
    outcome: str | Reason
    try:
        await desk.workspace.open(_base(desk))
        outcome = await merge(desk.workspace, task, task.work.commit)
    except Exception as error:
        outcome = reason_for(error)
    desk.dispatch(cmd.EndMerge(key, outcome))


async def set_up_mission_worktree(desk: Desk) -> None:
    """So that the user can try the result there. A failure is the agents' too, and is reported on their tasks."""
    try:
        await desk.workspace.open(_base(desk))
        await desk.workspace.mission.set_up(desk.mission.settings.setup, COMMAND_SECONDS)
    except (Refused, OSError) as error:
        log.warning("mission worktree: %s", explain(reason_for(error)))


async def orchestrate(desk: Desk) -> None:
    mission, workspace = desk.mission, desk.workspace
    top = workspace.repository.top
    toolbox = Toolbox(ORCHESTRATOR_TOOLS)

    def caller() -> Caller:
        return Caller(desk, "orchestrator", workspace.mission.path if desk.mission.launch else top)

    link = MissionLink(desk, None, toolbox, caller)
    try:
        assignment = Assignment(
            specialist=prompts.system_prompt(load_specialists()["orchestrator"].instructions, mission.brief.language),
            instruction=prompts.first_message_of_mission(mission, top),
            model=mission.settings.orchestrator_model,
            level="high",
            tools=toolbox.definitions,
            worktree=str(caller().folder),
            conversation=str(desk.folder.conversation(None)),
            retries=desk.config.retries if mission.launch else min(_PLANNING_RETRIES, desk.config.retries),
        )
        answer = await desk.runtime.run(assignment, link)
    except Exception as error:
        reason = reason_for(error)
        link.emit(Output("note", explain(reason)))
        if reason.code in ("no_key", "key_refused", "quota") and desk.mission.phase == "running":
            desk.dispatch(cmd.Suspend(reason))
        else:
            failure = Reason(reason.code, reason.names, explain(reason)) if desk.mission.launch else reason
            desk.dispatch(cmd.EndTurn(failure=failure))
    else:
        desk.dispatch(cmd.EndTurn(answer))
