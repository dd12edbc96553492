"""Commit, fetch, merge and push the shared branch. Every function wants `SharedBranch.locked`.

The files are always the branch's tip plus the user's edits, except while `applying/move` exists.
"""

import random
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from kanban.model.errors import UserError
from kanban.model.text import one_line
from kanban.storage.public import SHARED_BRANCH, files
from orchestrator.base.i18n import _
from orchestrator.sharing import news
from orchestrator.sharing.applying import apply, boards_locked
from orchestrator.sharing.branch import REF, Change, Changes, SharedBranch
from orchestrator.sharing.merging import Files, incoming, subjects, versions
from orchestrator.sharing.remote import Remote, Unreachable
from orchestrator.sharing.stranded import rehouse

MOST_MEGABYTES = 50  # Hosts refuse much larger files, and one in the history would block every later push.
_PUSHES = 10
_NAMED = 3
# Drafts, and editors' swap, lock and backup files.
_NOT_SHARED = tuple(f":(exclude,glob)**/{pattern}" for pattern in (".*", ".*/**", "*~", "#*"))


@dataclass
class Synced:
    """It counts cards and other files."""

    remote: str | None
    sent: int = 0
    received: int = 0
    warnings: list[str] = field(default_factory=list)


def sync(branch: SharedBranch, remote: Remote | None, outcome: Synced, proposal: Callable[[], Files] = dict) -> None:
    """`proposal` is asked, once the files are up to date, for new contents that count only if the push does."""
    finish_cut_short(branch)
    tip = commit_edits(branch)
    if remote is None:
        return
    for attempt in range(_PUSHES):
        theirs = remote.fetch()
        tip, unsent = _take_in(branch, tip, theirs, outcome)
        proposed, changes = _proposed(branch, tip, proposal())
        if proposed == theirs or remote.push(proposed):
            if changes:
                _advance(branch, tip, proposed, changes)
            outcome.sent = unsent
            branch.notes.note_synced()
            return
        time.sleep(random.uniform(0, 0.05 * attempt))
        tip = commit_edits(branch)
    message = _("{remote} turned down {count} pushes in a row, since others came first. Run pupitre sync again.")
    raise Unreachable(_("Your changes are kept here.") + " " + message.format(remote=remote.name, count=_PUSHES))


def commit_edits(branch: SharedBranch) -> str:
    """Returns the branch's tip."""
    with boards_locked(branch.boards):
        _add_all(branch)
    tree = branch.in_checkout("write-tree")
    tip, committed = branch.git("rev-parse", REF, f"{REF}^{{tree}}").split()
    if tree == committed:
        return tip
    changes = branch.changes(tip, tree)
    for file in (branch.checkout / path for path in changes):
        if file.is_file() and file.stat().st_size > MOST_MEGABYTES * 1024 * 1024:
            message = _("{path} is over {size} MB, which is too large to share. Move it away, then sync again.")
            raise UserError(message.format(path=file, size=MOST_MEGABYTES))
    branch.move(tip, commit := branch.commit(tree, [tip], _subject("Edit", changes)))
    return commit


def _add_all(branch: SharedBranch) -> None:
    command = ("add", "--all", "--force", "--", ".", *_NOT_SHARED)
    try:
        branch.in_checkout(*command)
    except UserError:  # git gives up on a file that an editor is replacing.
        time.sleep(0.1)
        branch.in_checkout(*command)


def _subject(verb: str, changes: Changes) -> str:
    names = sorted(PurePosixPath(places[0]).name.removesuffix(".toml") for places in subjects(changes))
    return one_line(f"{verb} {', '.join(names) if 0 < len(names) <= _NAMED else f'{len(names)} files'}")


def _take_in(branch: SharedBranch, tip: str, theirs: str | None, outcome: Synced) -> tuple[str, int]:
    """The new tip, and how much of it the remote lacks."""
    if theirs == tip:
        return tip, 0
    base = branch.ask("merge-base", tip, theirs) if theirs else None
    ours = {} if base == tip else branch.changes(base, tip)
    if theirs is None or base == theirs:
        return tip, len(subjects(ours))
    remote_changes = branch.changes(base, theirs)
    require_plain_paths(remote_changes)
    changes = rehouse(branch, ours, remote_changes, incoming(branch, ours, remote_changes), outcome.warnings.append)
    branch.stage(changes)
    merged = (
        theirs if base == tip else branch.commit(branch.in_checkout("write-tree"), [tip, theirs], "Merge the boards")
    )
    news.note_commands(branch, changes, tip, merged)
    outcome.warnings += news.launched_twice(branch, ours, remote_changes)
    _advance(branch, tip, merged, changes)
    outcome.received += len(subjects(remote_changes))
    return merged, len(subjects(ours))


def require_plain_paths(changes: Changes) -> None:
    for path, change in changes.items():
        if change.new and {"", ".", "..", ".git"} & set(path.casefold().split("/")):
            message = _('The branch {branch} holds "{path}", which no board may. Remove it there, then sync again.')
            raise UserError(message.format(branch=SHARED_BRANCH, path=one_line(path)))


def _proposed(branch: SharedBranch, tip: str, contents: Files) -> tuple[str, Changes]:
    if not contents:
        return tip, {}
    branch.stage({path: Change(None, blob) for path, blob in branch.store(contents).items()})
    changes = branch.changes(tip, tree := branch.in_checkout("write-tree"))
    return (branch.commit(tree, [tip], _subject("Claim", changes)) if changes else tip), changes


def _advance(branch: SharedBranch, old: str, new: str, changes: Changes) -> None:
    record = branch.notes.folder / "applying"
    before, after = versions(branch, changes)
    shutil.rmtree(record, ignore_errors=True)
    files.replace(record / "move", f"{old} {new}".encode())
    branch.move(old, new)
    _write_files(branch, before, after)


def _write_files(branch: SharedBranch, before: Files, after: Files) -> None:
    record = branch.notes.folder / "applying"
    with boards_locked(branch.boards):
        apply(branch.checkout, before, after, record)
    (record / "move").unlink()
    shutil.rmtree(record)


def finish_cut_short(branch: SharedBranch) -> None:
    move = branch.notes.folder / "applying" / "move"
    if noted := files.read_if_present(move):
        old, new = noted.decode().split()
        if branch.tip() == old:  # No file was touched yet.
            move.unlink()
        else:
            _write_files(branch, *versions(branch, branch.changes(old, new)))
