"""Cards that one side put in a column while the other removed it. Each file merges well, and together they do not."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

from kanban.model.boards import Board, read_board
from kanban.model.cards import read_card
from kanban.model.errors import Invalid, UserError
from kanban.model.text import one_line
from kanban.storage.public import edits
from orchestrator.base.i18n import _
from orchestrator.sharing.branch import Change, Changes, SharedBranch
from orchestrator.sharing.merging import is_board, is_card


def rehouse(
    branch: SharedBranch, ours: Changes, theirs: Changes, incoming: Changes, warn: Callable[[str], object]
) -> Changes:
    """`incoming`, with such cards sent to the first column. One that was broken before the merge is left as typed."""

    def ids(path: str) -> tuple[str | None, ...]:
        """Of our file, of theirs, and of the merged one."""
        base = (ours.get(path) or theirs[path]).old
        mine, other = (side[path].new if path in side else base for side in (ours, theirs))
        return mine, other, incoming[path].new if path in incoming else mine

    def read(paths: list[str]) -> dict[str, list[bytes]]:
        contents = branch.contents([blob for path in paths for blob in ids(path)])
        return {path: [contents.get(blob or "", b"") for blob in ids(path)] for path in paths}

    changed = sorted({*ours, *theirs}) if ours else []
    moved = {}
    for board_path, versions in read(list(filter(is_board, changed))).items():
        try:
            boards = [read_board("", content) for content in versions]
        except Invalid:
            continue
        if boards[0].columns == boards[1].columns:
            continue
        folder, first = board_path.removesuffix("board.toml") + "cards/", boards[-1].columns[0].id
        for path, contents in read([path for path in changed if path.startswith(folder) and is_card(path)]).items():
            *before, column = map(_unknown_column, contents, boards)
            if column and column not in before:
                with suppress(UserError):  # A file that cannot be edited must not stop every sync.
                    moved[path] = edits.edit_card(contents[-1], {"column": first})
                    message = _('{card} is now in "{first}": its column, "{column}", was removed meanwhile.')
                    warn(one_line(message.format(card=PurePosixPath(path).stem, first=first, column=column)))
    return incoming | {path: Change(ids(path)[0], blob) for path, blob in branch.store(moved).items()}


def _unknown_column(content: bytes, board: Board) -> str:
    """The column that this card names, if the board lacks it."""
    column = ""
    try:
        if column := read_card("", content).column:
            board.column(column)
    except Invalid:
        return column
    return ""
