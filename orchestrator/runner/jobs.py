"""The runner's effects. Each does what the journal says is intended, is safe to repeat, and hands in its outcome."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from kanban.model.errors import UserError, describe_os_error
from orchestrator.journal.output import Output
from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.follow_up import may_merge
from orchestrator.mission.state import Task
from orchestrator.runner.executor import Executor
from orchestrator.runner.inspection_gate import inspection
from orchestrator.runner.sessions import conversations
from orchestrator.runner.sessions.reviewer import review
from orchestrator.runner.state_owner import StateOwner
from orchestrator.runner.train import Train
from orchestrator.runtimes.protocol import Failed, Unavailable
from orchestrator.views.reasons import explain
from orchestrator.workspace.inspection.secrets import scanner
from orchestrator.workspace.worktrees.branch_changes import change_branch
from orchestrator.workspace.worktrees.checking import check
from orchestrator.workspace.worktrees.discarding import put_away
from orchestrator.workspace.worktrees.merging import Gate, merge, merge_together

_FINAL_CHECK_MINUTES = 240

log = logging.getLogger(__name__)


def reason_for(error: Exception) -> Reason:
    """No fault may leave a task running with nobody on it, or stuck without a reason."""
    if isinstance(error, Rejected | Failed):
        return error.reason
    if isinstance(error, UserError):  # Such as a lock that another program holds.
        return Reason(Code.SYSTEM, detail=str(error))
    if isinstance(error, OSError):
        return Reason(Code.SYSTEM, detail=describe_os_error(error))
    log.error("unexpected fault", exc_info=error)
    return Reason(Code.INTERNAL, detail=f"{type(error).__name__}: {error}")


async def work(state: StateOwner, executor: Executor, agent: str, key: str) -> None:
    try:
        await executor.work(agent, state.mission.tasks[key])
    except Unavailable as outage:
        state.dispatch(cmd.Suspend(outage.reason))
    except Exception as error:
        task = state.mission.tasks[key]
        if task.at_work:
            state.dispatch(cmd.GiveUp(key, "failed" if isinstance(error, Failed) else "blocked", reason_for(error)))


async def collect(state: StateOwner, executor: Executor, agent: str, key: str) -> None:
    task = state.mission.tasks[key]
    try:
        # Before it is prepared, the worktree still holds the agent's previous task.
        found = None if task.attempt.stage == "preparing" else await executor.collect(agent, task)
    except Exception as error:
        state.dispatch(cmd.Collect(agent, None, reason_for(error)))
    else:
        state.dispatch(cmd.Collect(agent, found))


async def collect_what_is_left(state: StateOwner, executor: Executor) -> None:
    """At the end, once more, the work that could not be collected when its agent stopped."""
    for agent in state.mission.agents.values():
        with suppress(Rejected, OSError):
            if agent.last_task and state.workspace.uncollected(agent.name):
                await executor.collect(agent.name, state.mission.tasks[agent.last_task])


async def merge_task(state: StateOwner, train: Train, key: str) -> None:
    """With the tasks that go together with it, if any."""
    mission, workspace = state.mission, state.workspace
    task = mission.tasks[key]
    tasks = [mission.tasks[each] for each in task.together or [key] if may_merge(mission.tasks[each], mission)]
    assert task.work is not None

    def own_gates(task: Task) -> list[Gate]:
        return [partial(inspection, state, task), *([partial(review, state, task)] if mission.settings.review else [])]

    async def checked(_start: str, candidate: str) -> None:
        """Unlike the other gates, it judges all that the branch gains."""
        if await train.check(task, candidate):
            state.dispatch(ev.Flaked(tuple(each.id for each in tasks)))

    outcomes: dict[str, str | Reason]
    try:
        await workspace.open(mission.latest_commit)
        if len(tasks) > 1:
            outcomes = await merge_together(workspace, tasks, own_gates, checked)
        else:
            first, *later = own_gates(task)  # A review is paid for, so it waits for the check.
            gates = (first, checked, *later)
            outcomes = {key: await merge(workspace, task, task.work.commit, *gates, built=train.built(task))}
    except Unavailable as outage:
        state.dispatch(cmd.Suspend(outage.reason))
        return
    except Exception as error:
        outcomes = dict.fromkeys((each.id for each in tasks), reason_for(error))
    for each, outcome in outcomes.items():
        state.dispatch(cmd.EndMerge(each, outcome))


async def check_the_start(state: StateOwner, executor: Executor) -> None:
    settings, failure = state.mission.settings, None
    run = partial(executor.check, settings.check or "", state.mission.latest_commit, settings.check_minutes)
    with suppress(Rejected, OSError, UserError):  # Such as a `setup` that fails, which the tasks report.
        if await run() and (output := await run()):
            failure = Reason(Code.RED_BASE, detail=output)
    state.dispatch(cmd.NoteBaseCheck(settings.check or "", failure))


async def change_the_branch(state: StateOwner, executor: Executor) -> None:
    change, workspace = state.mission.branch_change, state.workspace
    assert change is not None
    outcome: str | Reason
    try:
        await workspace.open(state.mission.latest_commit)
        outcome = await change_branch(workspace, state.mission, change, partial(check, workspace, executor.check))
    except Exception as error:
        outcome = reason_for(error)
    state.dispatch(cmd.EndBranchChange(outcome))


async def run_final_check(state: StateOwner, executor: Executor) -> None:
    try:
        command = state.mission.settings.final_check or ""
        output = await executor.check(command, state.workspace.tip(), _FINAL_CHECK_MINUTES)
        failure = Reason(Code.FINAL_CHECK_FAILED, detail=output) if output else None
    except Exception as error:
        failure = reason_for(error)
    state.dispatch(ev.FinalChecked(failure))


async def discard_worktrees(state: StateOwner) -> None:
    try:
        kept = await put_away(state.workspace, state.mission)
    except Exception as error:
        kept = (reason_for(error),)
    state.dispatch(ev.PutAway(kept))


async def set_up_mission_worktree(state: StateOwner) -> None:
    """So that the user can try the result there."""
    assert state.mission.launch is not None
    try:
        await state.workspace.open(state.mission.latest_commit)
        await state.workspace.set_up_mission(state.mission.launch.base)
    except (Rejected, OSError, UserError) as error:
        log.warning("mission worktree: %s", explain(reason_for(error)))
    with suppress(Exception):  # Only so that the first merge need not wait for it. That merge would report a fault.
        await asyncio.to_thread(scanner)


async def orchestrate(state: StateOwner) -> None:
    link = conversations.orchestrator_link(state)
    try:
        answer = await conversations.run_orchestrator(state, link)
    except Exception as error:
        reason = reason_for(error)
        link.emit(Output("note", explain(reason)))
        # What only the user can mend pauses the mission. Past any other fault, the runner carries on alone.
        for_the_user = isinstance(error, Unavailable) and reason.code not in (Code.API_DOWN, Code.API_UNREACHABLE)
        if for_the_user and state.mission.phase == "running":
            state.dispatch(cmd.Suspend(reason))
        else:
            failure = Reason(reason.code, reason.names, explain(reason)) if state.mission.launch else reason
            state.dispatch(cmd.EndTurn(failure=failure))
    else:
        state.dispatch(cmd.EndTurn(answer))
