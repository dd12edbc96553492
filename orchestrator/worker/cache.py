"""A worker's copies of repositories, with their worktrees. All of it can be sent again, so any of it may go."""

import asyncio
import copy
import os
import re
import subprocess
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import count
from pathlib import Path

from platformdirs import user_cache_path

from kanban.storage.public import files
from orchestrator.base.sent_cards import board_folder
from orchestrator.mission.brief import Brief
from orchestrator.pool.messages import Order
from orchestrator.workspace.git.repository import GitFailed, Repository
from orchestrator.workspace.process.folders import remove_folders
from orchestrator.workspace.worktrees.workspace import Workspace

_COMMITS_NAMED = 20
_MEASURE_SECONDS = 60


class Clone:
    """It has no checkout of its own, and no remote."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.top = folder, folder / "repository"
        self.lock = asyncio.Lock()
        self.users = 0
        self.evicted = False  # It goes as soon as it has no user.
        self._seats: set[tuple[Hashable, int]] = set()
        self._workspaces: dict[Hashable, Workspace] = {}
        self._tips: dict[str, tuple[tuple[str, float], str]] = {}

    @property
    def folders(self) -> list[Path]:
        """With that of its worktrees' scratch files and package caches."""
        return [self.folder, user_cache_path("pupitre").resolve() / "work" / files.private_name(self.top / ".git")]

    def create(self, object_format: str) -> None:
        if not self.top.exists():
            draft = self.folder / "draft"
            remove_folders(draft)
            (draft / ".git").mkdir(parents=True)
            Repository(draft).git("init", "--quiet", "--template=", f"--object-format={object_format}")
            draft.rename(self.top)
        os.utime(self.folder)

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            self.top.rename(self.folder / f"removed-{os.urandom(4).hex()}")  # Half a repository must not pass for one.
        remove_folders(*self.folders)
        self._workspaces, self._tips, self.evicted = {}, {}, False

    def commits(self) -> tuple[str, ...]:
        newest = ("--sort=-committerdate", f"--count={_COMMITS_NAMED}", "--format=%(objectname)")
        return tuple(dict.fromkeys(Repository(self.top).git("for-each-ref", *newest, "refs/heads/pupitre").split()))

    def note_tip(self, order: Order) -> None:
        """Orders may overtake each other, and the mission branch must not go back."""
        mission = order.mission
        moment = (mission.launch.at if mission.launch else "", mission.clock)
        latest, tip = self._tips.get(mission.name, (moment, ""))
        if moment >= latest:
            if tip != order.tip:
                Repository(self.top).set_ref(f"refs/heads/{mission.branch}", order.tip)
            self._tips[mission.name] = moment, order.tip

    def workspace(self, brief: Brief, email: str) -> Workspace:
        """One of its own for each job, around worktrees that last from job to job."""
        if (key := (brief.name, brief.root, brief.board)) not in self._workspaces:
            board_folder(brief).mkdir(parents=True, exist_ok=True)
            self._workspaces[key] = Workspace(Repository(Path(brief.root)), brief)
        workspace = copy.copy(self._workspaces[key])
        workspace.brief, workspace.repository.email = brief, email
        return workspace

    @contextmanager
    def seat(self, kind: Hashable) -> Iterator[int]:
        """The lowest number that is free, since that worktree is the likeliest to be set up."""
        number = next(number for number in count(1) if (kind, number) not in self._seats)
        self._seats.add((kind, number))
        try:
            yield number
        finally:
            self._seats.remove((kind, number))


class Cache:
    def __init__(self, most_bytes: float) -> None:
        self._most_bytes = most_bytes
        self.folder = _free_folder()
        remove_folders(self.folder / "jobs")
        (self.folder / "jobs").mkdir(mode=0o700)
        self._clones = {path.name: Clone(path) for path in self.folder.glob("[0-9a-f]" * 20)}

    @asynccontextmanager
    async def clone(self, name: str, object_format: str) -> AsyncIterator[Clone]:
        if not re.fullmatch("[0-9a-f]{20}", name):
            raise GitFailed("not a repository's name")
        clone = self._clones.setdefault(name, Clone(self.folder / name))
        clone.users += 1
        try:
            async with clone.lock:
                await asyncio.to_thread(clone.create, object_format)
            yield clone
        finally:
            clone.users -= 1
            await self._remove_if_evicted(clone)

    async def keep_bounded(self) -> None:
        while True:
            await self.trim()
            await asyncio.sleep(_MEASURE_SECONDS)

    async def trim(self) -> None:
        """The repositories used last are kept, for as long as they fit."""
        room = self._most_bytes
        for clone in sorted(self._clones.values(), key=_last_use, reverse=True):
            size = await asyncio.to_thread(_size_of, clone.folders)
            clone.evicted = size > room
            room -= 0 if clone.evicted else size
            await self._remove_if_evicted(clone)

    async def _remove_if_evicted(self, clone: Clone) -> None:
        if clone.evicted and not clone.users:
            async with clone.lock:
                if not clone.users:
                    await asyncio.to_thread(clone.remove)


def _free_folder() -> Path:
    """Two workers on one machine share nothing. The lock lasts as long as this process."""
    for number in count(1):
        folder = user_cache_path("pupitre").resolve() / "workers" / str(number)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if files.try_lock(lock := os.open(folder, os.O_RDONLY)):
            return folder
        os.close(lock)
    raise AssertionError


def _last_use(clone: Clone) -> tuple[bool, float]:
    with suppress(FileNotFoundError):
        return bool(clone.users), clone.folder.stat().st_mtime
    return False, 0


def _size_of(folders: list[Path]) -> int:
    measured = subprocess.run(["du", "-sk", *folders], capture_output=True).stdout
    return 1024 * sum(int(size) for size in re.findall(rb"(?m)^(\d+)\t", measured))
