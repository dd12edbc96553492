"""Carry out the user's requests. Most are one decision; those below need git too."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable

import msgspec

from kanban.storage.public import files
from orchestrator.journal.lookup import journals
from orchestrator.mission import commands as cmd
from orchestrator.mission.rules.decision import find_agent
from orchestrator.mission.rules.result_requests import tasks_behind
from orchestrator.mission.statuses import SETTLED
from orchestrator.planning.green_light import launch_of, require_free, require_launchable
from orchestrator.runner.channel import LaunchPlan, Request
from orchestrator.runner.state_owner import StateOwner
from orchestrator.tools.mission_tools import merge_and_wait
from orchestrator.tools.remote_control import REMOTE_CONTROL
from orchestrator.tools.tool import Caller
from orchestrator.workspace.git.repository import readable
from orchestrator.workspace.queries.diffs import task_diff
from orchestrator.workspace.queries.receipt import take_inventory

_DIFF_CHARACTERS = 40_000


async def carry_out(state: StateOwner, request: Request, jobs_stopped: Callable[[], Awaitable[None]]) -> str:
    repository = state.workspace.repository
    user = Caller(state, "user", repository.top)
    match request:
        case LaunchPlan(revision):
            _launch(state, revision)
        case cmd.AddCards(cards):
            with files.locked(repository.common_dir):
                require_free(state.mission.brief, {card.id for card in cards}, journals(repository.root))
                state.dispatch(request, "user")
        case cmd.Merge():
            return msgspec.json.encode(await merge_and_wait(user, request)).decode()
        case cmd.RemoteControl():
            return msgspec.json.encode(await REMOTE_CONTROL.run(user, request)).decode()
        case cmd.Revise(subject, message):
            await _revise(state, subject, message)
        case cmd.Discard(reason):
            state.dispatch(cmd.Discard(reason, repository.current_branch()), "user")
        case cmd.Hold(agent):
            return await _hold(state, agent, jobs_stopped)
        case cmd.Release(agent):
            await _release(state, agent)
        case _:
            state.dispatch(request, "user")
    return ""


def _launch(state: StateOwner, revision: int) -> None:
    repository = state.workspace.repository
    with files.locked(repository.common_dir):  # Two missions must not claim one card at once.
        require_launchable(state.mission, repository)
        if state.mission.phase == "proposed":
            files.replace(state.folder.inventory, msgspec.json.encode(take_inventory(repository)))
        state.dispatch(cmd.GreenLight(revision, launch_of(state.mission.brief, repository)), "user")
    shutil.rmtree(state.folder.base_copy, ignore_errors=True)


async def _revise(state: StateOwner, subject: str, message: str) -> None:
    mission, workspace = state.mission, state.workspace
    earlier = tasks_behind(mission, subject) if mission.launch else []
    diff = readable("\n".join([await asyncio.to_thread(task_diff, workspace, mission, task) for task in earlier]))
    parts = [
        "The user reviewed the work below, which is in your worktree. Your task is their comments on it.",
        *(
            f"## {task.spec.title}\n\n{task.spec.instruction}\n\nIts report: {task.account and task.account.summary}"
            for task in earlier
        ),
        "## Its diff\n\n" + diff[:_DIFF_CHARACTERS] + ("\n[cut]" if len(diff) > _DIFF_CHARACTERS else ""),
    ]
    state.dispatch(cmd.Revise(subject, message, "\n\n".join(parts), workspace.repository.current_branch()), "user")
    if tip := workspace.repository.tip(mission.branch):
        files.replace(state.folder.reviewed, tip.encode())


async def _hold(state: StateOwner, agent: str | None, stopped: Callable[[], Awaitable[None]]) -> str:
    """The worktree's path, once nothing else is going on in it."""
    state.dispatch(cmd.Hold(agent), "user")
    await stopped()
    mission, workspace = state.mission, state.workspace
    if agent is None:
        await workspace.open(mission.latest_commit)
        return str(workspace.mission.path)
    found = find_agent(mission, agent)
    # So that the user's git sees its commits.
    await workspace.collect(found.name, mission.tasks[found.last_task or ""])
    return str(workspace.of_agent(found.name).path)


async def _release(state: StateOwner, agent: str | None) -> None:
    work = None
    if agent is not None and (found := find_agent(state.mission, agent)).name in state.mission.held:
        task = state.mission.tasks[found.last_task or ""]
        work = None if task.status in SETTLED else await state.workspace.collect(found.name, task)
    state.dispatch(cmd.Release(agent, work), "user")
