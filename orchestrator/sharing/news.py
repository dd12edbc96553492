"""What the user must hear of among teammates' changes: commands that a mission would run, and cards launched twice."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from kanban.model import values
from kanban.model.boards import read_board
from kanban.model.cards import read_card
from kanban.model.errors import Invalid
from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.base.shared_board import COMMANDS, ChangedCommand
from orchestrator.mission.statuses import is_held
from orchestrator.sharing.branch import Changes, SharedBranch
from orchestrator.sharing.merging import is_board, is_card, versions


def note_commands(branch: SharedBranch, changes: Changes, old: str, new: str) -> None:
    """For the next green light. `changes` are those from the commit `old` to `new`."""
    boards = {path: change for path, change in changes.items() if is_board(path)}
    before, after = versions(branch, boards)
    for path in after:
        if (now := _commands(after[path])) is None:
            continue
        was = _commands(before.get(path, b"")) or dict.fromkeys(COMMANDS, "")
        for key in (key for key in COMMANDS if was[key] != now[key]):
            log = ("--literal-pathspecs", "log", "--no-merges", "--no-show-signature", "--format=%aN", "-i")
            authors = branch.git(*log, f"-G{key}", f"{old}..{new}", "--", path) or branch.git(
                *log, "-1", new, "--", path
            )
            by = ", ".join(dict.fromkeys(authors.encode(errors="replace").decode().splitlines()))
            branch.notes.note_changed(ChangedCommand(PurePosixPath(path).parent.name, key, was[key], now[key], by))


def _commands(content: bytes) -> dict[str, str] | None:
    """None if no mission could start from this file."""
    with suppress(Invalid):
        found = values.read_keys(read_board("", content).mission, dict.fromkeys(COMMANDS, values.name))
        return {key: found.get(key) or "" for key in COMMANDS}
    return None


def launched_twice(branch: SharedBranch, ours: Changes, theirs: Changes) -> Iterator[str]:
    """The cards that a mission of this clone holds, and that a teammate has launched meanwhile."""
    cards = {path: change for path, change in theirs.items() if is_card(path) and change.new}
    held = {path: (ours[path].new if path in ours else change.old) for path, change in cards.items()}
    contents = branch.contents([*held.values(), *(blob for change in cards.values() for blob in change)])
    clone = branch.notes.clone()
    for path, (old, new) in cards.items():
        if clone.encode() not in (content := contents.get(held[path] or "", b"")):
            continue
        mine, earlier, other = map(_progress, (content, contents.get(old or "", b""), contents[new or ""]))
        live = mine.get("clone") == clone and is_held(mine)
        if live and other.get("clone", clone) != clone and other.get("launched_at") != earlier.get("launched_at"):
            message = _(
                "{card} was launched twice: here in the mission {name}, and by {user} in the mission {other}. "
                "Agree on who goes on. To stop yours: pupitre mission stop --name {name}"
            )
            card, user = PurePosixPath(path).stem, other.get("launched_by", "?")
            yield one_line(message.format(card=card, name=mine.get("mission"), user=user, other=other.get("mission")))


def _progress(content: bytes) -> dict[str, Any]:
    with suppress(Invalid):
        return read_card("", content).progress
    return {}
