"""The user's requests about a result, where they need git as well as a decision."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from kanban import files
from orchestrator.mission import commands as cmd
from orchestrator.mission.afterwards import tasks_behind
from orchestrator.mission.decision import find_agent
from orchestrator.mission.statuses import SETTLED
from orchestrator.runner.desk import Desk
from orchestrator.workspace.diffs import task_diff

_DIFF_CHARACTERS = 40_000


async def revise(desk: Desk, subject: str, message: str) -> None:
    mission, workspace = desk.mission, desk.workspace
    earlier = tasks_behind(mission, subject) if mission.launch else []
    diff = "\n".join([await asyncio.to_thread(task_diff, workspace, mission, task) for task in earlier])
    parts = [
        "The user reviewed the work below, which is in your worktree. Your task is their comments on it.",
        *(
            f"## {task.spec.title}\n\n{task.spec.instruction}\n\nIts report: {task.report and task.report.summary}"
            for task in earlier
        ),
        "## Its diff\n\n" + diff[:_DIFF_CHARACTERS] + ("\n[cut]" if len(diff) > _DIFF_CHARACTERS else ""),
    ]
    desk.dispatch(cmd.Revise(subject, message, "\n\n".join(parts), workspace.repository.current_branch()), "user")
    if tip := workspace.repository.tip(mission.branch):
        files.replace(desk.folder.reviewed, tip.encode())


async def discard(desk: Desk, reason: str) -> None:
    desk.dispatch(cmd.Discard(reason, desk.workspace.repository.current_branch()), "user")


async def hold(desk: Desk, agent: str | None, stopped: Callable[[], Awaitable[None]]) -> str:
    """The worktree's path, once nothing else is going on in it."""
    desk.dispatch(cmd.Hold(agent), "user")
    await stopped()
    mission, workspace = desk.mission, desk.workspace
    if agent is None:
        await workspace.open(mission.latest_commit)
        return str(workspace.mission.path)
    found = find_agent(mission, agent)
    await workspace.collect(
        found.name, mission.tasks[found.last_task or ""]
    )  # So that the user's git sees its commits.
    return str(workspace.of_agent(found.name).path)


async def release(desk: Desk, agent: str | None) -> None:
    work = None
    if agent is not None and (found := find_agent(desk.mission, agent)).name in desk.mission.held:
        task = desk.mission.tasks[found.last_task or ""]
        work = None if task.status in SETTLED else await desk.workspace.collect(found.name, task)
    desk.dispatch(cmd.Release(agent, work), "user")


REQUESTS: dict[str, Callable[..., Awaitable[Any]]] = {"revise": revise, "discard": discard, "release": release}
