"""The runner's effects. Each does what the journal says is intended, is safe to repeat, and hands in its outcome."""

import logging
from contextlib import suppress
from functools import partial

from kanban.errors import describe_os_error
from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import Reason, Refused
from orchestrator.reasons import explain
from orchestrator.runner import conversing
from orchestrator.runner.desk import Desk
from orchestrator.runner.reviewing import review
from orchestrator.runtimes.protocol import Failed, Output, Unavailable
from orchestrator.workspace.checking import failure_of
from orchestrator.workspace.discarding import put_away
from orchestrator.workspace.merging import merge

_FINAL_CHECK_MINUTES = 240

log = logging.getLogger(__name__)


def reason_for(error: Exception) -> Reason:
    """No fault may leave a task running with nobody on it, or stuck without a reason."""
    if isinstance(error, Refused | Failed):
        return error.reason
    if isinstance(error, OSError):
        return Reason("system", detail=describe_os_error(error))
    log.error("unexpected fault", exc_info=error)
    return Reason("internal", detail=f"{type(error).__name__}: {error}")


async def work(desk: Desk, agent: str, key: str) -> None:
    try:
        await desk.workspace.prepare(agent, desk.mission.tasks[key], desk.mission)
        desk.dispatch(ev.WorktreePrepared(key))
        await conversing.run_agent(desk, desk.mission.tasks[key], desk.workspace.of_agent(agent))
    except Unavailable as outage:
        desk.dispatch(cmd.Suspend(outage.reason))
    except Exception as error:
        task = desk.mission.tasks[key]
        if task.status == "running" and task.stage != "reported":
            desk.dispatch(cmd.GiveUp(key, "failed" if isinstance(error, Failed) else "blocked", reason_for(error)))


async def collect(desk: Desk, agent: str, key: str) -> None:
    task = desk.mission.tasks[key]
    try:
        # Before it is prepared, the worktree still holds the agent's previous task.
        found = None if task.stage == "preparing" else await desk.workspace.collect(agent, task)
    except Exception as error:
        desk.dispatch(cmd.Collect(agent, None, reason_for(error)))
    else:
        desk.dispatch(cmd.Collect(agent, found))


async def collect_what_is_left(desk: Desk) -> None:
    """At the end, once more, the work that could not be collected when its agent stopped."""
    for agent in desk.mission.agents.values():
        with suppress(Refused, OSError):
            if agent.last_task and desk.workspace.uncollected(agent.name):
                await desk.workspace.collect(agent.name, desk.mission.tasks[agent.last_task])


async def merge_task(desk: Desk, key: str) -> None:
    task = desk.mission.tasks[key]
    assert task.work is not None
    outcome: str | Reason
    try:
        await desk.workspace.open(desk.mission.latest_commit)
        reviewer = partial(review, desk, task) if desk.mission.settings.review else None
        outcome = await merge(desk.workspace, task, task.work.commit, reviewer)
    except Unavailable as outage:
        desk.dispatch(cmd.Suspend(outage.reason))
        return
    except Exception as error:
        outcome = reason_for(error)
    desk.dispatch(cmd.EndMerge(key, outcome))


async def run_final_check(desk: Desk) -> None:
    workspace = desk.workspace
    try:
        output = await failure_of(
            workspace, desk.mission.settings.final_check or "", workspace.tip(), _FINAL_CHECK_MINUTES
        )
        failure = Reason("final_check_failed", detail=output) if output else None
    except Exception as error:
        failure = reason_for(error)
    desk.dispatch(ev.FinalChecked(failure))


async def discard_worktrees(desk: Desk) -> None:
    try:
        kept = await put_away(desk.workspace, desk.mission)
    except Exception as error:
        kept = (reason_for(error),)
    desk.dispatch(ev.PutAway(kept))


async def set_up_mission_worktree(desk: Desk) -> None:
    """So that the user can try the result there. A failure is the agents' too, and is reported on their tasks."""
    try:
        await desk.workspace.open(desk.mission.latest_commit)
        await desk.workspace.set_up(desk.workspace.mission)
    except (Refused, OSError) as error:
        log.warning("mission worktree: %s", explain(reason_for(error)))


async def orchestrate(desk: Desk) -> None:
    link = conversing.orchestrator_link(desk)
    try:
        answer = await conversing.run_orchestrator(desk, link)
    except Exception as error:
        reason = reason_for(error)
        link.emit(Output("note", explain(reason)))
        # What only the user can mend pauses the mission. Past any other fault, the runner carries on alone.
        for_the_user = isinstance(error, Unavailable) and reason.code not in ("api_down", "api_unreachable")
        if for_the_user and desk.mission.phase == "running":
            desk.dispatch(cmd.Suspend(reason))
        else:
            failure = Reason(reason.code, reason.names, explain(reason)) if desk.mission.launch else reason
            desk.dispatch(cmd.EndTurn(failure=failure))
    else:
        desk.dispatch(cmd.EndTurn(answer))
