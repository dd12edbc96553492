"""A mission's branches and worktrees, and the one way in which an agent's work is collected."""

import asyncio
from pathlib import Path

from orchestrator.mission.brief import Brief
from orchestrator.mission.state import Mission, Task, Work
from orchestrator.workspace.repository import Repository
from orchestrator.workspace.worktree import Condition, Worktree

COMMAND_SECONDS = 30 * 60
_FILES_NAMED = 50


class Workspace:
    def __init__(self, repository: Repository, brief: Brief) -> None:
        self.repository = repository
        self.brief = brief
        self.branch = f"pupitre/{brief.name}"
        self.mission = self._worktree(brief.name, self.branch)
        # No mission's name has a dot, so this one collides with none.
        self.trial = self._worktree(f"{brief.name}.check", None)
        self._opening = asyncio.Lock()
        self._opened = False

    def _worktree(self, folder: str, branch: str | None) -> Worktree:
        path = self.repository.worktrees_folder / folder
        return Worktree(self.repository, path, branch, mission=self.brief.name, board=self.brief.board)

    def of_agent(self, agent: str) -> Worktree:
        worktree = self._worktree(f"{self.brief.name}-{agent}", f"{self.branch}-{agent}")
        worktree.author = f"{agent} (Pupitre)"
        return worktree

    @property
    def board_path(self) -> str:
        return (Path(self.brief.root).relative_to(self.repository.top) / "boards" / self.brief.board).as_posix()

    async def open(self, base: str) -> None:
        async with self._opening:
            if not self._opened or self.mission.git_dir is None:
                await self.mission.ensure(base)
                self._opened = True

    async def prepare(self, agent: str, task: Task, mission: Mission) -> None:
        """Put the agent's worktree at the mission branch's tip, or back where the task had got to."""
        assert mission.launch is not None
        await self.open(mission.launch.base)
        worktree = self.of_agent(agent)
        tip = f"refs/heads/{self.branch}"
        await worktree.ensure(tip)
        if task.stage != "preparing":  # Going on after a pause or a crash, with the files as they were.
            return await worktree.set_up(self.brief.settings.setup, COMMAND_SECONDS)
        found = await worktree.condition()
        safe = {mission.launch.base}
        safe.update(commit for other in mission.tasks.values() for commit in _commits(other))
        if found.changed_files or found.head not in safe or found.branch != worktree.branch:
            await self._save(worktree, found, f"found/{agent}")
        if found.branch != worktree.branch:
            worktree.refuse_if_checked_out_elsewhere(await asyncio.to_thread(self.repository.checkouts))
        earlier = task.work if task.work and (task.work.changed or task.work.uncommitted_ref) else None
        await worktree.reset(earlier.commit if earlier else tip, untracked=found.changed_files)
        await worktree.set_up(self.brief.settings.setup, COMMAND_SECONDS)
        if earlier and earlier.uncommitted_ref:
            await worktree.git("read-tree", "--reset", "-u", earlier.uncommitted_ref)
            await worktree.git("reset", "--quiet")
        return None

    async def collect(self, agent: str, task: Task) -> Work:
        """Pin the task's commits and uncommitted files under refs. Repeating it changes nothing."""
        worktree = self.of_agent(agent)
        await worktree.ensure(f"refs/heads/{self.branch}")
        found = await worktree.condition()
        uncommitted, difference = await asyncio.gather(
            self._save(worktree, found, f"task-{task.number}"),
            worktree.git("diff", "--name-only", "--no-renames", f"refs/heads/{self.branch}...{found.head}", "--"),
        )
        return Work(found.head, bool(difference), uncommitted, tuple(map(readable, found.changed_files[:_FILES_NAMED])))

    async def _save(self, worktree: Worktree, found: Condition, label: str) -> str | None:
        """Refs are named after their content, so that saving never overwrites."""
        refs = f"refs/pupitre/{self.brief.name}/{label}"
        await worktree.git("update-ref", f"{refs}/{found.head[:12]}", found.head)
        # An agent that left its branch may have left commits on it too.
        if found.branch != worktree.branch and (left := self.repository.commit(f"refs/heads/{worktree.branch}")):
            await worktree.git("update-ref", f"{refs}/{left[:12]}", left)
        if not found.changed_files:
            return None
        commit = await worktree.snapshot(found)
        await worktree.git("update-ref", ref := f"{refs}/uncommitted-{commit[:12]}", commit)
        return ref


def workspace_of(brief: Brief) -> Workspace:
    return Workspace(Repository(Path(brief.root)), brief)


def _commits(task: Task) -> list[str]:
    return [commit for commit in (task.work and task.work.commit, task.merge_commit) if commit]


def readable(path: str) -> str:
    """A file name need not be UTF-8, and the journal must be."""
    return path.encode(errors="replace").decode()
