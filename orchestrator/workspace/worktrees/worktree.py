"""One worktree that Pupitre made."""

import asyncio
import copy
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import IO, Self

from platformdirs import user_cache_path

from kanban.storage.public import HOME_POINTER, files
from orchestrator.base.checkouts import linked_git_dir
from orchestrator.mission.brief import Brief
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.workspace.git.repository import COMMIT_ID, QUIET_GIT, GitFailed, Repository
from orchestrator.workspace.git.submodules import FIND_EDITED, SubmoduleCopies
from orchestrator.workspace.process.folders import make_removable, private_folder, remove_folders
from orchestrator.workspace.process.package_settings import PackageSettings, package_settings
from orchestrator.workspace.process.processes import Copy, Finished, run_in
from orchestrator.workspace.process.sandbox import inherited
from orchestrator.workspace.worktrees.registration import last_place, refuse_if_checked_out, register

# Notes on `setup`: the paths that it made, its inputs when it last passed, and the untracked paths before it began.
_MADE = "pupitre-set-up"
_INPUTS = "pupitre-set-up-for"
_BEFORE = "pupitre-before-set-up"
_OWNER = "pupitre-owner"
_SLOT = "pupitre-slot"
STATUS = ("status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all")
_INSTALLED = ("/.venv/", "/venv/", "/node_modules/")
_PROJECT_PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin")
_GIT_SECONDS = 600
_FEW_PATHS = 100
_SNAPSHOT = """
export GIT_INDEX_FILE="$GIT_DIR/pupitre-index.$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"
while [ "$1" != -- ]; do git update-index --force-remove -- "$1"; shift; done
git add --all "$@"
git commit-tree "$(git write-tree)" -p HEAD -m "Files left uncommitted"
"""


@dataclass(frozen=True)
class Condition:
    head: str
    branch: str | None
    changed_files: list[str]


class Worktree:
    """A worktree whose commands run with the user's own rights. `confined.py` puts them in the sandbox."""

    def __init__(
        self, repository: Repository, brief: Brief, path: Path, branch: str | None, author: str = "Pupitre"
    ) -> None:
        self.repository = repository
        self.brief = brief
        self.path = path
        self.branch = branch
        self.author = author
        self._logins: Mapping[str, str] = {}

    @property
    def store(self) -> Path:
        """The folder where Pupitre keeps this worktree's private files."""
        return self.repository.common_dir / "pupitre/missions" / self.brief.name / "sandboxes" / self.path.name

    @cached_property
    def annex(self) -> Path:
        """The folder, in the user's cache, of what commands write outside the worktree."""
        return (
            user_cache_path("pupitre").resolve()
            / "work"
            / files.private_name(self.repository.common_dir)
            / self.path.name
        )

    @property
    def scratch(self) -> Path:
        """A folder for what is not part of the work. Commands see it at this same path, as $PUPITRE_SCRATCH.

        They can plant links in it, so create files there exclusively, and resolve a path before reading it.
        """
        return self.annex / "scratch"

    @property
    def submodules(self) -> SubmoduleCopies:
        return SubmoduleCopies(self.repository, self.path, self.store / "submodules")

    @property
    def git_dir(self) -> Path | None:
        """The worktree's git folder, or None if the path is not this mission's worktree."""
        if self.path.is_symlink() or not (self.path / ".git").is_file():
            return None
        folder = self._linked_git_dir()
        ours = folder.parent == self.repository.common_dir / "worktrees"
        return folder if ours and files.read_if_present(folder / _OWNER) == self.brief.name.encode() else None

    def _linked_git_dir(self) -> Path:
        return linked_git_dir(self.path)

    def own_git_dir(self) -> Path:
        if (folder := self.git_dir) is None:
            raise Rejected(
                Code.FOREIGN_FOLDER if os.path.lexists(self.path) else Code.WORKTREE_DELETED, detail=str(self.path)
            )
        return folder

    @property
    def active_git_dir(self) -> Path:
        """The git folder that commands in the worktree use: the private one, in a sandbox."""
        return self.own_git_dir()

    async def ensure(self, start: str) -> None:
        """Create the worktree if need be, and remove stale git locks. None of our processes may be running in it."""
        if self.git_dir is None:
            await asyncio.to_thread(self._create, start)
        self._make_ready()
        stale = [self.repository.common_dir / f"refs/heads/{self.branch}.lock"]
        for folder in {self.own_git_dir(), self.active_git_dir}:
            stale += [*folder.glob("*.lock"), *folder.glob("refs/heads/pupitre/*.lock")]
        for lock in stale:
            if lock.is_file() and lock.resolve() == lock:
                lock.unlink()
        # A missing index tells a worktree whose first checkout was cut short.
        if not (self.own_git_dir() / "index").exists():
            self.submodules.forget()
            await self._check_out()
            self._copy_granted_files()
        if not self.submodules.made:
            await asyncio.to_thread(self.submodules.make, lambda: self.real_git("rev-parse", "HEAD"))

    def _make_ready(self) -> None:
        """Make what commands need outside the worktree."""
        self.scratch.mkdir(mode=0o700, parents=True, exist_ok=True)

    def real_git(self, *arguments: str) -> str:
        """Run git outside the sandbox, with the git folder that the user's own git sees in this worktree."""
        return self.repository.git(
            "-C", str(self.path), "--git-dir", str(self.own_git_dir()), "--work-tree=.", *arguments
        )

    async def _check_out(self) -> None:
        await self.git("reset", "--quiet", "--hard")

    def _copy_granted_files(self) -> None:
        for name in self.brief.settings.sandbox.files:
            source, target = self.repository.top / name, self.path / name
            if (
                source.is_file()
                and not os.path.lexists(target)
                and target.resolve().is_relative_to(self.path.resolve())
            ):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target)

    def _create(self, start: str) -> None:
        repository = self.repository
        with files.locked(repository.common_dir):
            folder = register(repository, self.path, self.branch, start)
            self._registered(folder)
            (folder / HOME_POINTER).write_bytes(os.fsencode(repository.root))
            taken = {slot.read_text() for slot in folder.parent.glob(f"*/{_SLOT}")}
            (folder / _SLOT).write_text(next(slot for slot in map(str, count(1)) if slot not in taken))
            (folder / _OWNER).write_text(self.brief.name)

    def _registered(self, git_dir: Path) -> None:
        remove_folders(self.annex)  # That of an earlier worktree of this name, deleted by hand.

    def stranded_git_dir(self) -> Path | None:
        """The git folder that this mission made under the worktree's name, wherever that says the worktree is."""
        for link in (self.repository.common_dir / "worktrees").glob(f"{self.path.name}*/gitdir"):
            entry, owner = link.parent, files.read_if_present(link.with_name(_OWNER))
            cut_short = owner is None and not (entry / "index").exists()
            if last_place(entry).name == self.path.name and (owner == self.brief.name.encode() or cut_short):
                return entry
        return None

    def reattach(self, git_dir: Path) -> None:
        """Write again all that names a folder, once the repository or the worktree has moved."""
        if self.path.is_dir():
            files.replace(self.path / ".git", b"gitdir: " + os.fsencode(git_dir) + b"\n")
        files.replace(git_dir / "gitdir", os.fsencode(self.path / ".git") + b"\n")
        files.replace(git_dir / HOME_POINTER, os.fsencode(self.repository.root))
        (git_dir / _INPUTS).unlink(missing_ok=True)  # What `setup` made, such as a virtual environment, may too.

    def refuse_if_checked_out_elsewhere(self) -> None:
        if self.branch and self.repository.checked_out_elsewhere(self.branch, self.own_git_dir()):
            refuse_if_checked_out(self.repository, self.branch, apart_from=self.path)

    def environment(self) -> dict[str, str]:
        """The variables for an agent's or the board's commands. They hold no key, and nothing with which to push."""
        settings = {"commit.gpgSign": "false", "credential.helper": "", **self.submodules.settings()}
        return {
            **inherited(self.brief.settings.sandbox.variables),
            **self._logins,
            **self.repository.identity(self.author),
            "PUPITRE_BOARD": self.brief.board,
            "PUPITRE_READ_ONLY": "1",
            "PUPITRE_SCRATCH": str(self.scratch),
            "PUPITRE_SLOT": (self.own_git_dir() / _SLOT).read_text(),
            "GIT_EDITOR": "true",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_SSH_COMMAND": "false",
            "GIT_CONFIG_COUNT": str(len(settings)),
            **{f"GIT_CONFIG_KEY_{number}": key for number, key in enumerate(settings)},
            **{f"GIT_CONFIG_VALUE_{number}": value for number, value in enumerate(settings.values())},
        }

    def with_project_programs(self, arguments: Sequence[str]) -> list[str]:
        """Put the project's own programs first on a command's PATH.

        An agent writes those, so they are added last of all: the guard, a wrapper and Pupitre's git never see them.
        """
        projects = dict.fromkeys([self.path / self.repository.subfolder, self.path])
        folders = [str(project / folder) for project in projects for folder in _PROJECT_PROGRAMS]
        return ["/bin/sh", "-c", 'export PATH="$0:$PATH"; exec "$@"', os.pathsep.join(folders), *arguments]

    def confine(self, arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        """The command line and environment that run an agent's program within its limits."""
        wrapper = (part.replace("{worktree}", str(self.path)) for part in self.brief.settings.sandbox.wrapper)
        return [*wrapper, *arguments], dict(environment)

    def confine_outside(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        *,
        writable: Sequence[Path],
        readable: Sequence[Path],
    ) -> tuple[list[str], dict[str, str]]:
        """`confine` for an outside agent, which needs its own credentials, its state and the network."""
        return self.confine(arguments, environment)

    def entered(self) -> AbstractContextManager[None]:
        """The block within which a confined command runs."""
        return nullcontext()

    @contextmanager
    def for_setup(self) -> Iterator[Self]:
        """This worktree, with the logins of the user's package settings if they agreed to that."""
        if self.brief.settings.sandbox.package_logins != "given":
            yield self
            return
        twin, packages = copy.copy(self), package_settings(with_logins=True)
        with private_folder() as folder:
            twin._take_logins(packages, folder / "home")
            yield twin

    def _take_logins(self, packages: PackageSettings, home: Path) -> None:
        self._logins = packages.variables

    async def share_mission_branch(self) -> None:
        """Let commands here see the mission branch's tip. Outside a sandbox they always do."""

    def _after_sharing(self, arguments: list[str]) -> list[str]:
        """The command, preceded by `share_mission_branch` in the same entry into the sandbox."""
        return arguments

    def git_command(self, arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
        """`confine` for Pupitre's own git. Naming the git folder keeps it from finding one further up."""
        own = {name: value for name, value in os.environ.items() if name.startswith(("GIT_CONFIG_", "XDG_"))}
        return list(arguments), {
            **own,
            **environment,
            "GIT_DIR": str(self.own_git_dir()),
            "GIT_WORK_TREE": str(self.path),
        }

    async def shell(
        self, command: str, timeout: float | None, paths: Sequence[str] | None = None, copy: Copy | None = None
    ) -> Finished:
        """Run an agent's or the board's command line. It finds `paths` in "$@" and in PUPITRE_CHANGED."""
        environment = self.environment() | ({} if paths is None else {"PUPITRE_CHANGED": "\n".join(paths)})
        arguments = [shutil.which("bash") or "sh", "-c", command, "bash", *(paths or ())]
        confined = self.confine(self._after_sharing(self.with_project_programs(arguments)), environment)
        with self.entered():
            return await run_in(
                self.path,
                *confined,
                timeout=timeout,
                shell=True,
                copy=copy,
                sweep=not self.brief.settings.sandbox.bubblewrap,
            )

    async def board_command(
        self, command: str, timeout: float | None, paths: Sequence[str] | None = None, copy: Copy | None = None
    ) -> Finished:
        """Run `setup` or a check in the folder of the board, which a monorepo may have several of."""
        if self.repository.subfolder.parts:
            folder = shlex.quote(f"./{self.repository.subfolder}")
            command = f"mkdir -p {folder} && cd {folder} || exit; {command}"
        return await self.shell(command, timeout, paths, copy)

    async def run_git(
        self,
        arguments: Sequence[str],
        *,
        timeout: float = _GIT_SECONDS,
        kept: int | None = None,
        into: IO[bytes] | None = None,
    ) -> Finished:
        environment = inherited() | self.repository.identity(self.author) | {"GIT_OPTIONAL_LOCKS": "0"}
        return await run_in(self.path, *self.git_command(arguments, environment), timeout=timeout, kept=kept, into=into)

    async def git(self, *arguments: str) -> str:
        return _output(await self.run_git([*QUIET_GIT, *arguments]))

    async def script(self, lines: str, *arguments: str, into: IO[bytes] | None = None) -> str:
        """Run a shell script of Pupitre's own git commands, in one process."""
        prelude = f'git() {{ command {shlex.join(QUIET_GIT)} "$@"; }}\n'
        return _output(await self.run_git(["/bin/sh", "-ec", prelude + lines, "sh", *arguments], into=into))

    async def export(self, commits: Sequence[str], known: str) -> None:
        """Bring these commits into the repository, which has `known`. Outside a sandbox they are there already."""

    def mirror(self, commit: str, keep_under: str) -> None:
        """Move the worktree's real branch to the agent's commit. With no sandbox they are the same branch."""

    def remove(self, *, force: bool = False) -> None:
        """Remove the worktree, its `store` and its `annex`. Its branch stays."""
        if force:
            make_removable(self.path)
        self.repository.git("worktree", "remove", *(["--force"] if force else []), str(self.path))
        remove_folders(self.store, self.annex)

    @property
    def set_up_for(self) -> str | None:
        """The fingerprint of the inputs with which `setup` last passed here, unless it has to run again."""
        noted = files.read_if_present(self.own_git_dir() / _INPUTS)
        return noted.decode() if noted else None

    def forget_setup(self) -> None:
        (self.own_git_dir() / _INPUTS).unlink(missing_ok=True)

    async def set_up(self, command: str, inputs: str, timeout: float, *, cold: bool = False) -> None:
        """Run the board's `setup`, and note what it made: that is not the agent's work."""
        notes, listing = self.own_git_dir(), ("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        self.forget_setup()
        if not (cold or (notes / _MADE).exists()):
            await self._warm_cache()
        if not (notes / _BEFORE).exists():  # If it does, a run was cut short, and what is new since is its own.
            files.replace(notes / _BEFORE, os.fsencode(await self.git(*listing)), durable=False)
        with self.for_setup() as worktree:
            finished = await worktree.board_command(command, timeout)
        new = set((await self.git(*listing)).split("\0")).difference(self._noted_paths(_BEFORE))
        files.replace(notes / _MADE, os.fsencode("\0".join(new.union(self._made_by_setup()))), durable=False)
        (notes / _BEFORE).unlink()
        # In a project that does not ignore them, `git add -A` would commit them, and the inspection send that back.
        if installed := [path for path in new if path.endswith("/") and f"/{path}".endswith(_INSTALLED)]:
            await self.script('for folder; do echo "*" > "./$folder.gitignore"; done', *installed)
        if finished.status != 0:
            raise Rejected(Code.SETUP_FAILED, detail=tail(finished))
        files.replace(notes / _INPUTS, inputs.encode(), durable=False)

    async def _warm_cache(self) -> None:
        """Fill the package cache before the first `setup`. Outside a sandbox it is the user's own."""

    def _made_by_setup(self) -> list[str]:
        return self._noted_paths(_MADE)

    def _noted_paths(self, note: str) -> list[str]:
        listed = files.read_if_present(self.own_git_dir() / note) or b""
        return [path for path in os.fsdecode(listed).split("\0") if path]

    async def condition(self, only: Collection[str] = ()) -> Condition:
        """With a few paths in `only`, git looks at those and not at the whole tree."""
        paths = [f":(literal){path}" for path in only] if len(only) <= _FEW_PATHS else []
        return await self.read_status(await self.git(*STATUS, "--", *paths))

    async def condition_exported(self, known: str) -> Condition:
        """The worktree's condition, after copying its HEAD into the repository."""
        return await self.condition()

    async def read_status(self, status: str) -> Condition:
        made = self._made_by_setup()
        headers, changed = {}, []
        for entry in filter(None, status.split("\0")):
            if entry[0] == "#":
                _, key, headers[key] = entry.split(" ", 2)
                continue
            path = entry.split(" ", {"?": 1, "1": 8, "u": 10}[entry[0]])[-1]
            if entry[0] != "?" or not any(path == own or (own.endswith("/") and path.startswith(own)) for own in made):
                changed.append(path)
        if copies := self.submodules.indexes():
            edited = await self.script(FIND_EDITED, *map(str, chain(*copies.items())))
            changed += [path for path in edited.split("\0") if path and path not in changed]
        branch = headers["branch.head"]
        return Condition(_commit_id(headers["branch.oid"]), None if branch == "(detached)" else branch, changed)

    async def snapshot(self, condition: Condition) -> str:
        """A commit of the uncommitted files, made through a private index."""
        # A folder in the list is a nested repository, which git cannot hold and never cleans away.
        left_out = [*self._made_by_setup(), *(path for path in condition.changed_files if path.endswith("/"))]
        # A submodule's copy that was edited is saved as plain files.
        copies = self.submodules.holding([path for path in condition.changed_files if path not in left_out])
        exclusions = (f":(exclude,literal){path}" for path in left_out)
        return _commit_id(await self.script(_SNAPSHOT, *copies, "--", ".", *exclusions))

    async def reset(self, commit: str, *, untracked: Sequence[str] = ()) -> None:
        """Throw away what the worktree holds. The caller has saved it."""
        folder = self.active_git_dir
        for marker, command in (("rebase-merge", "rebase"), ("rebase-apply", "rebase"), ("sequencer", "cherry-pick")):
            if (folder / marker).exists():
                await self.git(command, "--quit")
        target = ["-B", self.branch] if self.branch else ["--detach"]
        await self._switch("checkout", "--quiet", "--force", *target, commit)
        if untracked:
            spared = ("--exclude=/" + re.sub(r"([][*?\\])", r"\\\1", path) for path in self._made_by_setup())
            await self.git("clean", "--quiet", "--force", "-d", *spared)
        if self.submodules.indexes():
            await asyncio.to_thread(self.submodules.restore, commit)

    async def _switch(self, *checkout: str) -> None:
        await self.git(*checkout)


def _output(finished: Finished) -> str:
    if finished.status != 0:
        raise GitFailed(finished.errors or finished.output)
    return finished.output.removesuffix("\n")


def _commit_id(text: str) -> str:
    """Check that git's answer is a commit id, since it goes on to name refs and revisions outside the sandbox."""
    if not COMMIT_ID.fullmatch(text):
        raise GitFailed(f"HEAD is not a commit: {text[:80]}")
    return text


def tail(finished: Finished, lines: int = 40) -> str:
    """The end of a failed command's output, where the cause usually is."""
    ending = "(timed out)" if finished.status is None else f"(exit status {finished.status})"
    return "\n".join([*finished.output.splitlines()[-lines:], ending])[-4000:]
