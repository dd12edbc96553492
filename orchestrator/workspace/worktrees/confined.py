"""A worktree whose commands, git included, all run in the sandbox."""

import asyncio
import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from kanban.storage.public import boards_folder, files
from orchestrator.base.config import config_path
from orchestrator.workspace.git.lfs import import_contents
from orchestrator.workspace.git.repository import QUIET_GIT, GitFailed
from orchestrator.workspace.process import bubblewrap, landlock
from orchestrator.workspace.process.package_settings import PackageSettings, package_settings
from orchestrator.workspace.process.private_git import borrowed_paths, create_private_git, repoint_private_git
from orchestrator.workspace.process.sandbox import Cell, Entrance
from orchestrator.workspace.process.shared_cache import SharedCache
from orchestrator.workspace.worktrees.git_pointer import GitPointer
from orchestrator.workspace.worktrees.worktree import STATUS, Condition, Worktree

_MIRRORED = "pupitre-mirrored"
_PACK = r'printf "%s\n" "$@" | git pack-objects --revs --stdout --local --quiet --threads=1'
_STATUS_BYTES = 64 * 1024 * 1024


class SandboxedWorktree(Worktree):
    """Shell commands run in the sandbox. Pupitre's own git does not, so no agent may control its files."""

    _furnished = False

    @cached_property
    def cell(self) -> Cell:
        repository, sandbox = self.repository, self.brief.settings.sandbox
        # When the user plans from a linked worktree, their main checkout is another folder.
        main = repository.common_dir.parent if repository.common_dir.name == ".git" else repository.top
        others = (self.path.parent, self.annex.parents[1])
        secrets = (repository.top, main, repository.common_dir, *others, config_path().parent)
        granted = (Path(path).expanduser().resolve() for path in (*sandbox.readable, *sandbox.sockets))
        cell = Cell(
            self.path,
            self.store,
            self.scratch,
            cache=self.annex / "cache",
            home=self.annex / "home",
            packages=package_settings(),
            hidden=[path.resolve() for path in secrets],
            readable=(*borrowed_paths(repository), self.submodules.folder, *self._way_to_boards(), *granted),
            network=sandbox.network,
        )
        cell.make_folders()
        return cell

    def _way_to_boards(self) -> list[Path]:
        """From a linked worktree, shared boards are found through two files that each hold a path."""
        root, link = self.repository.root, self.repository.top / ".git"
        if (boards := boards_folder(root)) == root / "boards" or link.is_dir():
            return [boards]
        return [boards, link, self.repository.git_dir / "commondir"]

    @cached_property
    def _entrance(self) -> Entrance:
        return self._entrance_to(self.cell)

    def _entrance_to(self, cell: Cell) -> Entrance:
        return landlock.entrance(cell) if self._pointer else bubblewrap.entrance(cell)

    @cached_property
    def _pointer(self) -> GitPointer | None:
        return GitPointer(self.path, self.store, self.scratch) if self.brief.settings.sandbox.landlock else None

    @property
    def _private_git_inside(self) -> Path:
        return self.store / "git" if self._pointer else bubblewrap.PRIVATE_GIT

    def _linked_git_dir(self) -> Path:
        return (self._pointer and self._pointer.real_git_dir) or super()._linked_git_dir()

    def _registered(self, git_dir: Path) -> None:
        super()._registered(git_dir)
        if self._pointer:
            self._pointer.remember(git_dir)

    def _make_ready(self) -> None:
        super()._make_ready()
        packages = package_settings()
        if not (self._furnished and self.cell.cache.exists()) or packages != self.cell.packages:
            self._use(replace(self.cell, packages=packages))
        if self._pointer:
            self._pointer.restore()

    def _use(self, cell: Cell) -> None:
        cell.make_folders()
        cell.furnish_home()
        self.cell, self._entrance, self._furnished = cell, self._entrance_to(cell), True

    def _take_logins(self, packages: PackageSettings, home: Path) -> None:
        super()._take_logins(packages, home)
        self._use(replace(self.cell, packages=packages, home=home))

    def entered(self) -> AbstractContextManager[None]:
        return self._pointer.private() if self._pointer else nullcontext()

    def confine(self, arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        return [*self._entrance.prefix, *arguments], {**environment, **self._entrance.variables}

    def confine_outside(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        *,
        writable: Sequence[Path],
        readable: Sequence[Path],
    ) -> tuple[list[str], dict[str, str]]:
        cell = replace(self.cell, home=None, readable=(*self.cell.readable, *readable), writable=writable, network=True)
        entrance = self._entrance_to(cell)
        return [*entrance.prefix, *arguments], {**environment, **entrance.variables}

    @property
    def shared_cache(self) -> SharedCache:
        return SharedCache(self.annex.with_name(".shared"))

    async def _warm_cache(self) -> None:
        await asyncio.to_thread(self.shared_cache.copy_to, self.cell.cache)

    def remove(self, *, force: bool = False) -> None:
        if self._pointer:
            self._pointer.restore()
        super().remove(force=force)

    async def ensure(self, start: str) -> None:
        await super().ensure(start)
        if not (self.store / "git").exists():
            await asyncio.to_thread(self._enter)

    def reattach(self, git_dir: Path) -> None:
        if self._pointer:
            self._pointer.remember(git_dir)
        super().reattach(git_dir)
        if (self.store / "git").exists():
            repoint_private_git(self.store, self._private_git_inside, self.repository)

    def _enter(self) -> None:
        real, head = self.own_git_dir(), self.real_git("rev-parse", "HEAD")
        (real / _MIRRORED).write_text(head)
        create_private_git(self.store, self._private_git_inside, self.repository, real, self.branch, head)


class ConfinedWorktree(SandboxedWorktree):
    """A repository planted in an agent's files could make git run anything, so Pupitre's git is confined too."""

    _shared_tip: str | None = None

    @property
    def active_git_dir(self) -> Path:
        return self.store / "git"

    def git_command(self, arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        self.own_git_dir()
        return self.confine(
            arguments, {**environment, "GIT_DIR": str(self._private_git_inside), "GIT_WORK_TREE": str(self.path)}
        )

    async def ensure(self, start: str) -> None:
        await super().ensure(start)
        # What the user committed here by hand went to the real branch, and the agent goes on from it.
        mirrored = self.own_git_dir() / _MIRRORED
        theirs, known = self.repository.tip(self.branch) if self.branch else None, files.read_if_present(mirrored)
        if theirs and known and theirs != known.decode() and await self.git("rev-parse", "HEAD") == known.decode():
            await self.git("reset", "--quiet", theirs)
            mirrored.write_text(theirs)

    async def _check_out(self) -> None:
        if self.active_git_dir.exists():  # The folder was deleted by hand, and the agent's commits were not.
            await self.git("reset", "--quiet", "--hard")
            await asyncio.to_thread(self._fill_real_index, "HEAD")
        else:  # No agent has been here yet, and the user's filters may work only outside.
            await asyncio.to_thread(self.real_git, "reset", "--quiet", "--hard")

    def _after_sharing(self, arguments: list[str]) -> list[str]:
        if (tip := self._mission_tip()) in (None, self._shared_tip):
            return arguments
        self._shared_tip = None  # Nothing will tell whether it worked, so the next command does it again.
        share = shlex.join([*QUIET_GIT, "update-ref", f"refs/heads/pupitre/{self.brief.name}", str(tip)])
        return ["/bin/sh", "-c", f'GIT_DIR="$0" {share}; exec "$@"', str(self._private_git_inside), *arguments]

    async def share_mission_branch(self) -> None:
        if self._mission_tip() != self._shared_tip:
            await self._switch("version")

    def _mission_tip(self) -> str | None:
        return self.repository.tip(f"pupitre/{self.brief.name}")

    async def _switch(self, *checkout: str) -> None:
        """Run a git command, then copy the mission branch's tip into the private git folder, for `git merge`."""
        tip = self._mission_tip()
        share = f"git update-ref refs/heads/pupitre/{self.brief.name} {tip}" if tip else ""
        await self.script(f'git "$@"; {share}', *checkout)
        self._shared_tip = tip

    async def condition_exported(self, known: str) -> Condition:
        """Read the status and export HEAD in one sandboxed command, since the next task is waiting for it."""
        with TemporaryFile(dir=self.store) as pack:
            await self.script(rf"git {shlex.join(STATUS)}; printf '\0'; {_PACK}", "HEAD", f"^{known}", into=pack)
            pack.seek(0)
            status, found, _start = pack.read(_STATUS_BYTES).partition(b"\0\0")
            if not found:
                raise GitFailed("too many changed files")
            await asyncio.to_thread(self._unpack, pack, len(status) + 2)
        return await self.read_status(os.fsdecode(status))

    async def export(self, commits: Sequence[str], known: str) -> None:
        with TemporaryFile(dir=self.store) as pack:
            await self.script(_PACK, *commits, f"^{known}", into=pack)
            await asyncio.to_thread(self._unpack, pack, 0)

    def _unpack(self, pack: BinaryIO, start: int) -> None:
        import_contents(self.repository, self.active_git_dir)
        os.lseek(pack.fileno(), start, os.SEEK_SET)
        # --strict refuses broken objects, missing ones, and paths such as .git in a tree.
        self.repository.git("unpack-objects", "--strict", "-q", stdin=pack)

    def mirror(self, commit: str, keep_under: str) -> None:
        repository, real = self.repository, self.own_git_dir()
        if self.branch is None or repository.checked_out_elsewhere(self.branch, real):
            return
        branch = f"refs/heads/{self.branch}"
        try:
            repository.set_ref(branch, commit, expected=os.fsdecode(files.read_if_present(real / _MIRRORED) or b""))
        except GitFailed:  # Someone committed on the branch from outside.
            if theirs := repository.commit(branch):
                repository.set_ref(f"{keep_under}/{theirs[:12]}", theirs)
            repository.set_ref(branch, commit)
        (real / _MIRRORED).write_text(commit)
        self._fill_real_index(commit)

    def _fill_real_index(self, commit: str) -> None:
        """Set the real index to the commit, reading none of the agent's files and keeping a sparse checkout sparse."""
        self.real_git("reset", "--quiet", "--no-refresh", commit, "--", ".")
