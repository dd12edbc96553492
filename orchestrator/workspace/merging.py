"""Merge a task: build the candidate, check it, and only then move the mission branch."""

import asyncio

from kanban.text import one_line
from orchestrator.mission.brief import Refused
from orchestrator.mission.state import Task
from orchestrator.workspace.repository import GitFailed
from orchestrator.workspace.workspace import COMMAND_SECONDS, Workspace, readable
from orchestrator.workspace.worktree import tail


async def merge(workspace: Workspace, task: Task, commit: str) -> str:
    """The merge commit. Raises `Refused`, and leaves the branch as it was, if there cannot be one."""
    if earlier := await asyncio.to_thread(merge_commit_of, workspace, commit):
        return earlier
    candidate = await asyncio.to_thread(_candidate, workspace, task, commit)
    await _check(workspace, candidate)
    mission = workspace.mission
    mission.refuse_if_checked_out_elsewhere()
    if workspace.repository.branch_of(mission.own_git_dir()) != workspace.branch:
        raise Refused("mission_worktree_moved", workspace.branch, detail=str(mission.path))
    await mission.git("merge", "--quiet", "--ff-only", "--no-autostash", "--no-verify-signatures", candidate)
    return candidate


def merge_commit_of(workspace: Workspace, commit: str) -> str | None:
    """A runner may die between moving the branch and writing that down."""
    repository, branch = workspace.repository, f"refs/heads/{workspace.branch}"
    if not repository.contains(branch, commit):
        return None
    merges = repository.git("rev-list", "--merges", "--ancestry-path", f"{commit}..{branch}", "--").split()
    return merges[-1] if merges else commit


def _candidate(workspace: Workspace, task: Task, commit: str) -> str:
    repository = workspace.repository
    tip = workspace.tip()
    status, output, errors = repository.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", tip, commit
    )
    tree, *conflicts = output.rstrip("\0").split("\0")
    if status and not conflicts:  # It exits 1 for a bad ref too.
        raise GitFailed(errors or output)
    changes = repository.changes(tip, tree)
    if touched := [
        path for path in changes.paths if f"{path}/".casefold().startswith(f"{workspace.board_path}/".casefold())
    ]:
        raise Refused("board_files", *map(readable, touched))
    if changes.new_repositories:
        raise Refused("nested_repository", *map(readable, changes.new_repositories))
    if conflicts:
        raise Refused("conflict", *map(readable, conflicts))
    trailers = [f"Pupitre-Mission: {workspace.brief.name}", f"Pupitre-Task: {task.id}"]
    trailers += [f"Pupitre-Card: {card}" for card in task.spec.cards]
    message = f"Merge: {one_line(task.spec.title)[:200]}\n\n" + "\n".join(map(one_line, trailers))
    return repository.git("commit-tree", tree, "-p", tip, "-p", commit, "-m", message, author="Pupitre")


async def _check(workspace: Workspace, candidate: str) -> None:
    """In a worktree of its own, which holds nobody's work and so can be reset freely."""
    settings, trial = workspace.brief.settings, workspace.trial
    if not settings.check:
        return
    await trial.ensure(candidate)
    await trial.reset(candidate, untracked=(await trial.condition()).changed_files)
    await trial.set_up(settings.setup, COMMAND_SECONDS)
    finished = await trial.shell(settings.check, COMMAND_SECONDS)
    if finished.status != 0:
        raise Refused("check_failed", detail=tail(finished))


def remove_trial(workspace: Workspace) -> None:
    if workspace.trial.git_dir:
        workspace.repository.git("worktree", "remove", "--force", str(workspace.trial.path))
        workspace.trial.forget()
