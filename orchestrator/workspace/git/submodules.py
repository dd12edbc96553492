"""A worktree's submodules are plain copies of the user's own, so they need no network and no credentials."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from kanban.storage.public import files
from orchestrator.workspace.git.repository import GITLINK, Repository

# Of pairs of a path and its index, prints the paths that differ. A final slash is for a repository, as in git's status.
FIND_EDITED = r"""
while [ $# -gt 0 ]; do
    if [ -e "$1/.git" ]; then
        printf '%s/\0' "$1"
    elif [ -d "$1" ] && [ -n "$(
        cd "./$1"; export GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$2"; git ls-files --modified --others --exclude-standard
    )" ]; then
        printf '%s\0' "$1"
    fi
    shift 2
done
"""


class Submodule(NamedTuple):
    path: str
    commit: str
    source: Repository | None  # The user's clone of it, if that has the commit.


def submodules_of(repository: Repository, revision: str) -> Iterator[Submodule]:
    """The revision's submodules, recursively. Each comes before those inside it."""
    for entry in repository.paths("ls-tree", "-r", "-d", revision):
        facts, path = entry.split("\t", 1)
        mode, _kind, commit = facts.split()
        if mode != GITLINK:
            continue
        clone = Repository(repository.top / path) if (repository.top / path / ".git").exists() else None
        source = clone if clone and clone.commit(commit) else None
        yield Submodule(path, commit, source)
        if source:
            yield from (inner._replace(path=f"{path}/{inner.path}") for inner in submodules_of(source, commit))


class SubmoduleCopies:
    """A worktree's copies of submodules. git ignores them, so an index for each in `folder` tells of edits."""

    def __init__(self, repository: Repository, worktree: Path, folder: Path) -> None:
        self._repository = repository
        self._worktree = worktree
        self.folder = folder

    def _listed(self, name: str) -> list[str]:
        return [entry for entry in os.fsdecode(files.read_if_present(self.folder / name) or b"").split("\0") if entry]

    def _write_list(self, name: str, entries: Collection[str]) -> None:
        files.replace(self.folder / name, os.fsencode("\0".join(entries)), durable=False)

    def indexes(self) -> dict[str, Path]:
        return {path: self._index(path) for path in self._listed("paths")}

    def _index(self, path: str) -> Path:
        return self.folder / files.private_name(Path(path))

    def settings(self) -> dict[str, str]:
        """The git settings that make a build's `git submodule update` skip the copies instead of failing on them."""
        return {key.removesuffix("path") + "update": "none" for key in self._listed("keys")}

    def holding(self, paths: Collection[str]) -> list[str]:
        return [copy for copy in self.indexes() if any(f"{path}/".startswith(f"{copy}/") for path in paths)]

    @property
    def made(self) -> bool:
        """Their list is written last, so an unfinished copy does not count."""
        return (self.folder / "paths").exists()

    def make(self, head: Callable[[], str]) -> None:
        if (self._worktree / ".gitmodules").exists():
            self.restore(head())
        else:
            self._write_list("paths", [])

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def restore(self, commit: str) -> None:
        """Throw away what the copies hold. The caller has saved it, and no process of ours is in the worktree."""
        self.folder.mkdir(parents=True, exist_ok=True)
        submodules = list(submodules_of(self._repository, commit))
        for path, pinned, source in submodules:
            target, index = self._worktree / path, self._index(path)
            if target.resolve() != target or not target.is_dir() or os.path.lexists(target / ".git"):
                continue
            index.with_suffix(".lock").unlink(missing_ok=True)
            there = ("--git-dir", str((source or self._repository).git_dir), "--work-tree", str(target))
            if source:
                source.git("-C", str(target), *there, "read-tree", "--reset", "-u", pinned, index=index)
            self._repository.git("-C", str(target), *there, "clean", "--quiet", "--force", "-d", index=index)
        keys = self._repository.config("-z", f"--blob={commit}:.gitmodules", "--name-only", "--get-regexp", r"\.path$")
        self._write_list("keys", keys.split("\0"))
        self._write_list("paths", [submodule.path for submodule in submodules])
