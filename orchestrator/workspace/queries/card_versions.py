"""The versions that a board's cards went through, in the commits of the user's branch and in their checkout."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kanban.storage.public import SHARED_BRANCH, files
from orchestrator.base.checkouts import top_of
from orchestrator.base.shared_board import MOVED
from orchestrator.workspace.git.blobs import read_blobs
from orchestrator.workspace.git.repository import Repository

_FORMAT = "--format=%H%x00%at%x00%aN"
# The user's settings could otherwise change what is listed, or how.
_PLAIN = ("--raw", "--no-abbrev", "--no-renames", "--root", "--no-follow", "--no-show-signature", "--encoding=UTF-8")
_EDITS_ONLY = ("--no-merges", "--invert-grep", f"--grep=^{MOVED}")


class Version(NamedTuple):
    content: bytes
    archived: bool


@dataclass
class CardEdit:
    """One card in one commit. With no commit it is not committed yet, and nothing says who made it."""

    card: str
    at: float
    commit: str | None = None
    author: str | None = None
    before: Version | None = None
    after: Version | None = None
    # Each file's path, and git's name for its content before and after.
    files: list[tuple[str, str, str]] = field(default_factory=list)


def card_edits(repository: Repository, board: Path, card: str | None, most: int, *, exact: bool) -> list[CardEdit]:
    """The latest first: of every card, or of the one with this id. If not `exact`, the id's start is enough."""
    # A shared board has the same path in its own checkout as it had beside the code.
    holder = repository if top_of(board) == repository.top else Repository(board)
    folder = _escaped(board.relative_to(holder.top).as_posix())
    name = _escaped(card or "") + ("" if card and exact else "*")
    pathspecs = [f":(glob){folder}/{part}/{name}.toml" for part in ("cards", "archive")]
    edits = sorted(_uncommitted(holder, pathspecs), key=lambda edit: -edit.at)[:most]
    if repository.commit("HEAD"):
        edits += islice(_committed(repository, pathspecs, most), most - len(edits))
    named = (name for edit in edits for _path, *names in edit.files for name in names)
    blobs = read_blobs(holder, {name for name in named if name.strip("0")})
    for edit in edits:
        for path, old, new in edit.files:
            archived = PurePosixPath(path).parent.name == "archive"
            after = blobs.get(new) if edit.commit else files.read_if_present(holder.top / path)
            edit.before = Version(blobs[old], archived) if old in blobs else edit.before
            edit.after = edit.after if after is None else Version(after, archived)
    return edits


def _escaped(text: str) -> str:
    return re.sub(r"([][*?\\])", r"\\\1", text)


def _uncommitted(repository: Repository, pathspecs: list[str]) -> list[CardEdit]:
    edits: dict[str, CardEdit] = {}
    for path in (path for pathspec in pathspecs for path in repository.uncommitted(pathspec, "all")):
        file = repository.top / path
        if "\n" not in path and file.name[0] not in ".#~":
            at = file.stat().st_mtime if file.exists() else time.time()
            edits.setdefault(file.stem, CardEdit(file.stem, at)).files.append((path, f"HEAD:{path}", ""))
    return list(edits.values())


def _committed(repository: Repository, pathspecs: list[str], most: int) -> Iterator[CardEdit]:
    revisions = ("--ignore-missing", "HEAD", f"refs/heads/{SHARED_BRANCH}", f"--max-count={most}")
    output = repository.git("log", "-z", _FORMAT, *_PLAIN, *_EDITS_ONLY, *revisions, "--", *pathspecs)
    fields = iter(output.split("\0"))
    edits: dict[str, CardEdit] = {}
    commit = author = at = ""
    for first in fields:
        if first.lstrip("\n").startswith(":"):
            path, (old, new) = next(fields), first.split()[2:4]
            card = PurePosixPath(path).stem
            edits.setdefault(card, CardEdit(card, float(at or 0), commit, author)).files.append((path, old, new))
        elif first:
            yield from edits.values()
            edits, commit, at, author = {}, first, next(fields), next(fields)
    yield from edits.values()
