"""One worktree that Pupitre made."""

import asyncio
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kanban import files
from kanban.project import HOME_POINTER
from orchestrator.mission.brief import Refused
from orchestrator.workspace.processes import Finished, run_in
from orchestrator.workspace.repository import QUIET_GIT, GitFailed, Repository

_SET_UP = "pupitre-set-up"
_OWNER = "pupitre-owner"


@dataclass(frozen=True)
class Condition:
    head: str
    branch: str | None
    changed_files: list[str]


class Worktree:
    def __init__(self, repository: Repository, path: Path, branch: str | None, *, mission: str, board: str) -> None:
        self.repository = repository
        self.path = path
        self.branch = branch
        self._mission = mission
        self._board = board
        self.author = "Pupitre"

    @property
    def git_dir(self) -> Path | None:
        """None unless the folder really is this mission's worktree."""
        link = self.path / ".git"
        if self.path.is_symlink() or not link.is_file():
            return None
        folder = (self.path / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()).resolve()
        ours = folder.parent == self.repository.common_dir / "worktrees"
        return folder if ours and files.read_if_present(folder / _OWNER) == self._mission.encode() else None

    def _own_git_dir(self) -> Path:
        if (folder := self.git_dir) is None:
            raise Refused("foreign_folder", detail=str(self.path))
        return folder

    async def ensure(self, start: str) -> None:
        """Call only while no process of ours is in the worktree: a lock there is then that of a killed one."""
        if self.git_dir is None:
            await asyncio.to_thread(self._create, start)
        stale = list(self._own_git_dir().glob("*.lock"))
        if self.branch:
            stale.append(self.repository.common_dir / "refs/heads" / f"{self.branch}.lock")
        for lock in stale:
            lock.unlink(missing_ok=True)
        # A missing index tells a worktree whose first checkout was cut short.
        if not (self._own_git_dir() / "index").exists():
            await self.git("reset", "--quiet", "--hard")

    def _create(self, start: str) -> None:
        repository = self.repository
        with files.locked(repository.common_dir):  # Concurrent additions race in git.
            self.path.parent.mkdir(exist_ok=True)
            checkouts = repository.checkouts()
            half_made = self.path in checkouts and [entry.name for entry in self.path.glob("*")] == [".git"]
            if not half_made:
                if self.path.is_symlink() or (self.path.exists() and any(self.path.iterdir())):
                    raise Refused("foreign_folder", detail=str(self.path))
                self.refuse_if_checked_out_elsewhere(checkouts)
                if self.branch and repository.commit(f"refs/heads/{self.branch}") is None:
                    repository.git("branch", "--no-track", self.branch, start)
                # --force takes over the entry of a worktree that was deleted by hand.
                target = [str(self.path), self.branch] if self.branch else ["--detach", str(self.path), start]
                repository.git("worktree", "add", "--quiet", "--force", "--no-checkout", *target)
            folder = Path(repository.git("-C", str(self.path), "rev-parse", "--absolute-git-dir"))
            (folder / HOME_POINTER).write_bytes(os.fsencode(repository.root))
            (folder / _OWNER).write_text(self._mission)

    def refuse_if_checked_out_elsewhere(self, checkouts: dict[Path, str | None]) -> None:
        for path, branch in checkouts.items():
            if self.branch and branch == self.branch and path != self.path:
                raise Refused("branch_checked_out", self.branch, detail=str(path))

    async def shell(self, command: str, timeout: float | None) -> Finished:
        """Run an agent's or the board's command line."""
        environment = {
            **self.repository.identity(self.author),
            "PUPITRE_BOARD": self._board,
            "GIT_EDITOR": "true",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "commit.gpgSign",
            "GIT_CONFIG_VALUE_0": "false",
        }
        return await run_in(self.path, command, environment=environment, timeout=timeout)

    async def git(self, *arguments: str, **environment: str) -> str:
        # Naming the git folder keeps a damaged worktree from reaching a repository further up.
        place = ["--git-dir", str(self._own_git_dir()), "--work-tree", str(self.path)]
        options = [part for setting in QUIET_GIT for part in ("-c", setting)]
        environment |= self.repository.identity(self.author) | {"GIT_OPTIONAL_LOCKS": "0"}
        finished = await run_in(self.path, ["git", *place, *options, *arguments], environment=environment, kept=None)
        if finished.status:
            raise GitFailed(finished.errors or finished.output)
        return finished.output.removesuffix("\n")

    async def set_up(self, command: str | None, timeout: float) -> None:
        """Run the board's `setup` once, and note what it made: that is not the agent's work."""
        done = self._own_git_dir() / _SET_UP
        if not command or done.exists():
            return
        finished = await self.shell(command, timeout)
        if finished.status != 0:
            raise Refused("setup_failed", detail=tail(finished))
        made = await self.git("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        files.replace(done, os.fsencode(made), durable=False)

    def _made_by_setup(self) -> list[str]:
        listed = files.read_if_present(self._own_git_dir() / _SET_UP) or b""
        return [path for path in os.fsdecode(listed).split("\0") if path]

    async def condition(self) -> Condition:
        status = await self.git("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all")
        made = self._made_by_setup()
        headers, changed = {}, []
        for entry in filter(None, status.split("\0")):
            if entry[0] == "#":
                _, key, headers[key] = entry.split(" ", 2)
                continue
            path = entry.split(" ", {"?": 1, "1": 8, "u": 10}[entry[0]])[-1]
            if entry[0] != "?" or not any(path == own or (own.endswith("/") and path.startswith(own)) for own in made):
                changed.append(path)
        branch = headers["branch.head"]
        return Condition(headers["branch.oid"], None if branch == "(detached)" else branch, changed)

    async def snapshot(self, condition: Condition) -> str:
        """A commit of the uncommitted files, made through a private index."""
        folder = self._own_git_dir()
        # A folder in the list is a nested repository, which git cannot hold and never cleans away.
        present = [path for path in condition.changed_files if path[-1] != "/" and os.path.lexists(self.path / path)]
        with TemporaryDirectory(dir=folder) as scratch:
            index, listing = Path(scratch, "index"), Path(scratch, "paths")
            shutil.copy2(folder / "index", index)
            private = {"GIT_INDEX_FILE": str(index), "GIT_LITERAL_PATHSPECS": "1"}
            await self.git("add", "--update", **private)
            if present:
                listing.write_bytes(os.fsencode("\0".join(present)))
                await self.git("add", "--force", f"--pathspec-from-file={listing}", "--pathspec-file-nul", **private)
            tree = await self.git("write-tree", **private)
        return await self.git("commit-tree", tree, "-p", condition.head, "-m", "Files left uncommitted")

    async def reset(self, commit: str, *, untracked: Sequence[str] = ()) -> None:
        """Throw away what the worktree holds. The caller has saved it."""
        folder = self._own_git_dir()
        for marker, command in (("rebase-merge", "rebase"), ("rebase-apply", "rebase"), ("sequencer", "cherry-pick")):
            if (folder / marker).exists():
                await self.git(command, "--quit")
        await self.git(
            "checkout", "--quiet", "--force", *(["-B", self.branch] if self.branch else ["--detach"]), commit
        )
        if untracked:
            spared = ("--exclude=/" + re.sub(r"([][*?\\])", r"\\\1", path) for path in self._made_by_setup())
            await self.git("clean", "--quiet", "--force", "-d", *spared)


def tail(finished: Finished, lines: int = 40) -> str:
    """The end of a failed command's output, where the cause usually is."""
    ending = "(timed out)" if finished.status is None else f"(exit status {finished.status})"
    return "\n".join([*finished.output.splitlines()[-lines:], ending])[-4000:]
