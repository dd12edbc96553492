"""What a mission, an agent or a task changed, as a unified diff. Bytes that are not UTF-8 are kept as surrogates."""

import asyncio

from orchestrator.mission.reasons import Code, Rejected
from orchestrator.mission.state import Mission, Task
from orchestrator.workspace.git.lineage import lineage_of
from orchestrator.workspace.worktrees.workspace import Workspace

_DIFF = (
    "-c",
    "core.quotePath=false",
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)


def between(workspace: Workspace, *revisions: str) -> str:
    return workspace.repository.git(*_DIFF, *revisions, "--")


def mission_diff(workspace: Workspace, mission: Mission, since: str | None = None) -> str:
    """The mission's own changes. If its branch was deleted, those up to its last merge."""
    if mission.launch is None:
        return ""
    found = lineage_of(workspace.repository, mission)
    if found.tip is None:
        raise Rejected(Code.BRANCH_PRUNED, mission.branch, detail=workspace.refs)
    return between(workspace, since or found.start, found.tip)


def agent_diff(workspace: Workspace, mission: Mission, agent: str) -> str:
    diffs = (task_diff(workspace, mission, task) for task in mission.tasks.values() if task.agent == agent)
    return "\n".join(filter(None, diffs))


def task_diff(workspace: Workspace, mission: Mission, task: Task) -> str:
    """The task's diff. While an agent holds the task, it includes the worktree's uncommitted files."""
    if task.merge_commit:
        if workspace.repository.commit(task.merge_commit) is None:
            raise Rejected(Code.BRANCH_PRUNED, mission.branch, detail=workspace.refs)
        return between(workspace, f"{task.merge_commit}^", task.merge_commit)
    if task.agent and mission.agents[task.agent].task == task.id and task.attempt.stage != "preparing":
        if mission.reason and mission.reason.code in (Code.MOVED, Code.COPY):  # Its worktree is not here.
            raise Rejected(mission.reason.code, *mission.reason.names, detail=mission.reason.detail)
        return asyncio.run(_live_diff(workspace, task.agent))
    if task.work:
        tip = workspace.repository.tip(mission.branch) or mission.latest_commit
        return between(workspace, f"{tip}...{task.work.uncommitted_ref or task.work.commit}")
    return ""


async def _live_diff(workspace: Workspace, agent: str) -> str:
    worktree = workspace.of_agent(agent)
    found = await worktree.condition()
    latest = await worktree.snapshot(found) if found.changed_files else found.head
    return await worktree.git(*_DIFF, f"{workspace.tip()}...{latest}", "--")
