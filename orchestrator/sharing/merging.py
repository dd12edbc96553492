"""Merge two commits of the shared branch. Only the files that both sides changed are read."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from orchestrator.sharing.branch import Change, Changes, SharedBranch

Files = Mapping[str, bytes]  # By path, from the top of the branch.

_BOARDS = re.compile(r"(?:[^/]+/)*?boards/")
_CARD = re.compile(rf"({_BOARDS.pattern}[^/]+)/(?:cards|archive)/([^/]+\.toml)")


def places_of(path: str) -> tuple[str, ...]:
    """A card is one thing, whether it is on the board or in the archive."""
    card = _CARD.fullmatch(path)
    return (f"{card[1]}/cards/{card[2]}", f"{card[1]}/archive/{card[2]}") if card else (path,)


def subjects(paths: Iterable[str]) -> set[tuple[str, ...]]:
    return set(map(places_of, paths))


def is_card(path: str) -> bool:
    return _CARD.fullmatch(path) is not None


def is_board(path: str) -> bool:
    return PurePosixPath(path).match("boards/*/board.toml")


def merge_subject(places: tuple[str, ...], base: Files, ours: Files, theirs: Files) -> dict[str, bytes]:
    sides = [{path: side[path] for path in places if path in side} for side in (base, ours, theirs)]
    if sides[1] in (sides[0], sides[2]):
        return sides[2]
    from kanban.sharing import merge_files  # Most syncs merge no card, and need no TOML writer.

    folder = found[0] if (found := _BOARDS.match(places[0])) else ""
    merged = merge_files(*({path.removeprefix(folder): content for path, content in side.items()} for side in sides))
    return {folder + path: content for path, content in merged.items()}


def versions(branch: SharedBranch, changes: Changes) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files before these changes, and after."""
    contents = branch.contents([blob for change in changes.values() for blob in change])
    before = {path: contents[old] for path, (old, _new) in changes.items() if old}
    return before, {path: contents[new] for path, (_old, new) in changes.items() if new}


def incoming(branch: SharedBranch, ours: Changes, theirs: Changes) -> Changes:
    """From each side's changes since their common commit, those that make our files the merged ones."""
    both = subjects(ours) & subjects(theirs)
    taken = {path: change for path, change in theirs.items() if places_of(path) not in both}
    paths = [path for places in both for path in places if path in ours or path in theirs]
    old = {path: (ours.get(path) or theirs[path]).old for path in paths}
    mine, other = (old | {path: side[path].new for path in paths if path in side} for side in (ours, theirs))
    contents = branch.contents([*old.values(), *mine.values(), *other.values()])
    sides = [{path: contents[blob] for path, blob in side.items() if blob} for side in (old, mine, other)]
    merged = branch.store({path: new for places in both for path, new in merge_subject(places, *sides).items()})
    changes = {path: Change(mine.get(path), merged.get(path)) for path in (*paths, *merged)}
    return taken | {path: change for path, change in changes.items() if change.old != change.new}
