"""One board on disk, read as it is now."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from kanban.i18n import _
from kanban.model import toml_reader
from kanban.model.boards import Board, read_board
from kanban.model.cards import Card, in_conflict
from kanban.model.errors import Invalid, Problem, UserError, did_you_mean, suggest
from kanban.model.order import Place, Placed
from kanban.model.patches import with_cards
from kanban.model.snapshot import Snapshot
from kanban.model.text import natural
from kanban.storage import checkout, files
from kanban.storage.scanner import Scanner, card_ids, card_or_problem, is_card_file

# Past this many files, as in a checkout, one scan is quicker than reading each.
_FEW = 50


class BrokenBoard(UserError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


class Reader:
    """Methods take full ids; `resolve` turns what the user typed into one."""

    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.name = name
        self.folder = checkout.boards_folder(root) / name
        self.is_shared = self.folder.parent != root / "boards"
        self._user_name: str | None = None
        self._scanners = {part: Scanner(self.folder / part, self.shown(part)) for part in ("cards", "archive")}

    def user_name(self) -> str | None:
        """git's `user.name`. It is asked for until there is one."""
        self._user_name = self._user_name or checkout.user_name(self.root)
        return self._user_name

    def shown(self, path: str) -> str:
        return f"{os.path.relpath(self.folder, self.root)}/{path}"

    def path(self, card_id: str) -> Path:
        """The card's file, in the archive if that is where it is."""
        live, archived = (self.folder / part / f"{card_id}.toml" for part in ("cards", "archive"))
        return archived if not os.access(live, os.F_OK) and os.access(archived, os.F_OK) else live

    def has(self, card_id: str) -> bool:
        """Any text may be asked about, such as what a card names as its parent."""
        return "/" not in card_id and "\0" not in card_id and os.path.isfile(self.path(card_id))  # noqa: PTH113

    def is_archived(self, card_id: str) -> bool:
        return self.path(card_id).parent.name == "archive"

    def board(self) -> Board:
        content = files.read_limited(self.folder / "board.toml")
        try:
            return read_board(self.name, content)
        except Invalid as fault:
            raise BrokenBoard(self.problem(self.folder / "board.toml", fault)) from None

    def problem(self, path: Path, fault: Invalid) -> Problem:
        line = toml_reader.line_of(fault, files.read_if_present(path) or b"")
        return Problem(os.path.relpath(path, self.root), line, str(fault))

    def snapshot(self) -> Snapshot:
        board = self.board()
        ids = {column.id for column in board.columns}
        cards = (card if card.column in ids else self._placed(card, board) for card in self._scanners["cards"].scan())
        return Snapshot(board, cards, card_ids(self.folder / "archive"))

    def places(self) -> dict[str, list[Card | Place]]:
        """Each column's cards, unsorted, maybe with only the keys that place them. Quicker than `snapshot`."""
        board = self.board()
        columns: dict[str, list[Card | Place]] = {column.id: [] for column in board.columns}
        for filed in self._scanners["cards"].places():
            card = filed if filed.column in columns else self._placed(filed, board)
            columns[card.column].append(card)
        return columns

    def archived(self) -> list[Card]:
        return sorted(self._scanners["archive"].scan(), key=lambda card: natural(card.id))

    def card(self, card_id: str) -> Card:
        if not self.has(card_id):
            raise UserError(_('No card "{id}".').format(id=card_id) + " " + _("See: pupitre list"))
        return self.card_from(card_id, files.read_limited(self.path(card_id)))

    def usable(self, card_id: str) -> Card:
        card = self.card(card_id)
        if card.problem:
            advice = _("Repair it with: pupitre edit {id}")
            if self.is_stray(card):
                advice = _("Give it one with: pupitre move {id} COLUMN")
            raise UserError(str(card.problem) if in_conflict(card) else f"{card.problem} {advice.format(id=card_id)}")
        return card

    def is_stray(self, card: Card) -> bool:
        """Whether its only problem is a column that the board lacks, as when a teammate has removed it."""
        return bool(card.problem and not card_or_problem(card.id, files.read_limited(self.path(card.id)), "").problem)

    def card_from(self, card_id: str, content: bytes) -> Card:
        card = card_or_problem(card_id, content, os.path.relpath(self.path(card_id), self.root))
        return self._placed(card, self.board())

    def resolve(self, typed: str) -> str:
        if typed and self.has(typed):
            return typed
        live, prefix = card_ids(self.folder / "cards"), typed.casefold()
        on_board = [known for known in live if known.casefold().startswith(prefix)]
        return _only_match(typed, on_board or {*live, *card_ids(self.folder / "archive")})

    def _placed(self, card: Placed, board: Board) -> Placed:
        first = board.columns[0].id
        try:
            return replace(card, column=board.column(card.column).id if card.column else first)
        except Invalid as fault:
            return replace(card, column=first, problem=self.problem(self.path(card.id), fault))


def refreshed(reader: Reader, known: Snapshot | None, changed: Collection[Path] | None) -> Snapshot:
    """The board as it is now, reading only the files that `changed` since `known`. None means that any may have."""
    folder = reader.folder / "cards"
    if known is None or changed is None or len(changed) > _FEW or any(path.parent != folder for path in changed):
        return reader.snapshot()
    paths = [path for path in changed if is_card_file(path.name)]
    with suppress(UserError, OSError):  # A scan knows how to show a file that cannot be read.
        if reader.board() == known.board:
            cards = {path.stem: reader.card(path.stem) if path.is_file() else None for path in paths}
            if all(card.column in known.columns for card in cards.values() if card):
                return with_cards(known, cards)
    return reader.snapshot()


def _only_match(typed: str, ids: Collection[str]) -> str:
    """An exact id, else the only one that starts with what was typed."""
    if typed in ids:
        return typed
    prefix = typed.casefold()
    matches = sorted(known for known in ids if prefix and known.casefold().startswith(prefix))
    if len(matches) == 1:
        return matches[0]
    if matches:
        shown = ", ".join(matches[:5]) + (", …" if len(matches) > 5 else "")
        raise UserError(_('"{id}" matches several cards: {ids}. Type more of it.').format(id=typed, ids=shown))
    by_word = sorted(known for known in ids if prefix and prefix in known.casefold())
    advice = suggest(by_word[0]) if by_word else did_you_mean(typed, {known[: max(len(typed), 6)] for known in ids})
    raise UserError(_('No card "{id}".').format(id=typed) + (advice or " " + _("See: pupitre list")))
