"""Changes to one board. Every write is: lock, read again, change, replace atomically."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from kanban.i18n import _, ngettext
from kanban.model import limits, ranks, toml_reader
from kanban.model.boards import Board
from kanban.model.cards import Card, new_id
from kanban.model.errors import UserError
from kanban.model.order import Place, in_order
from kanban.storage import files, scanner
from kanban.storage.changes import Changes, taken_back
from kanban.storage.documents import edits
from kanban.storage.history import History, Pile, Step
from kanban.storage.reader import BrokenBoard, Reader
from kanban.storage.scanner import card_or_problem
from kanban.storage.typed_fields import read_fields

_NAMED = 3


def refuse_if_read_only() -> None:
    if os.environ.get("PUPITRE_READ_ONLY"):
        raise UserError(
            _("The board is read-only here (PUPITRE_READ_ONLY is set). An agent reports; it does not edit.")
        )


def _last_rank(cards: Sequence[Card | Place]) -> str:
    held = sorted(card.rank for card in cards)
    return ranks.place(held, len(held))[0]


def _named(card_ids: Sequence[str]) -> str:
    """For the name of a step that can be undone."""
    if len(card_ids) <= _NAMED:
        return ", ".join(card_ids)
    return ngettext("{count} card", "{count} cards", len(card_ids)).format(count=len(card_ids))


class Store(Reader):
    by_hand = True  # False where a model makes the changes.

    def add(self, fields: Mapping[str, Any]) -> Card:
        """Add a card at the end of its column. Values may be as the user typed them."""
        with self._writing() as changes:
            columns = self.places()
            if sum(map(len, columns.values())) >= limits.CARDS:
                raise UserError(_("This board holds {limit} cards. Archive some first.").format(limit=limits.CARDS))
            keys = read_fields(self, {"title": "", "column": "", "created": date.today(), **fields})
            card_id = new_id(keys["title"])
            while self.path(card_id).exists():
                card_id = new_id(keys["title"])
            changes.label = _("add {id}").format(id=card_id)
            changes[self.path(card_id)] = edits.new_card({"rank": _last_rank(columns[keys["column"]])} | keys)
        return self.card(card_id)

    def update(self, card_id: str, fields: Mapping[str, Any], *, base: Card | None = None) -> Card:
        """Change fields; None or an empty value removes one.

        With `base`, the card as the user last saw it, a field that someone else changed too raises `Conflict`.
        """
        with self._writing(_("edit {id}").format(id=card_id)) as changes:
            current = self.usable(card_id)
            keys = read_fields(self, fields, current)
            if base is not None and (found := edits.clashes(base, keys, current)):
                raise edits.Conflict(found, current)
            if keys.get("column", current.column) != current.column and "rank" not in keys:
                keys["rank"] = _last_rank(self.places()[keys["column"]])
            changes.edit(self.path(card_id), keys)
        return self.card(card_id)

    def revise(self, card_id: str, revision: Callable[[Card], Mapping[str, Any]], *, undoable: bool = True) -> None:
        """Change fields according to what the card holds once the lock is taken."""
        with self._writing(_("edit {id}").format(id=card_id) if undoable else None) as changes:
            card = self.usable(card_id)
            changes.edit(self.path(card_id), read_fields(self, revision(card), card))

    def revise_many(
        self, chosen: Callable[[], Iterable[Card]], revision: Callable[[Card], Mapping[str, Any]]
    ) -> tuple[int, int]:
        """`revise`, as one undo, for the cards that `chosen` reads once the lock is taken.

        Returns how many of them changed, and how many they were.
        """
        resolve, changed = cache(self.resolve), []
        last_ranks: dict[str, str] = {}
        with self._writing() as changes:
            cards = list(chosen())
            for card in cards:
                keys = read_fields(self, revision(card), card, resolve)
                if (column := keys.get("column", card.column)) != card.column and "rank" not in keys:
                    held = [Place("", rank=last_ranks[column])] if column in last_ranks else self.places()[column]
                    keys["rank"] = last_ranks[column] = _last_rank(held)
                if changes.edit(self.path(card.id), keys):
                    changed.append(card.id)
            changes.label = _("edit {id}").format(id=_named(changed))
        return len(changed), len(cards)

    def overwrite(self, card_id: str, content: bytes, *, expected: bytes) -> bool:
        """Write a file that the user edited as text. False, and nothing written, if it is no longer `expected`."""
        with self._writing(_("edit {id}").format(id=card_id)) as changes:
            if (files.read_if_present(self.path(card_id)) or b"") != expected:
                return False
            changes[self.path(card_id)] = content
        return True

    def move(self, card_ids: Sequence[str], column: str, *, before: str | None = None) -> None:
        """Put cards above the card `before`, or at the end of the column. It mends those whose column is gone."""
        with self._writing(_("move {id}").format(id=_named(card_ids))) as changes:
            target, moving = self.board().column(column).id, set(card_ids)
            cards = in_order(card for card in self.places()[target] if not card.problem)
            above = cards if before is None else cards[: self._index_of(before, cards, target)]
            index = sum(card.id not in moving for card in above)
            others = [card for card in cards if card.id not in moving]
            order, held = [card.id for card in others], [card.rank for card in others]
            for card_id in card_ids:
                if (card := self.card(card_id)).problem and not self.is_stray(card):
                    self.usable(card_id)
                if self.is_archived(card_id):
                    raise UserError(_("{id} is archived. Bring it back with: pupitre restore {id}").format(id=card_id))
                rank, displaced = ranks.place(held, index)
                changes.edit(self.path(card_id), {"column": target, "rank": rank})
                for other, other_rank in zip(order[index:], displaced, strict=False):
                    changes.edit(self.path(other), {"rank": other_rank})
                held[index : index + len(displaced)] = [rank, *displaced]
                order.insert(index, card_id)
                index += 1

    def _index_of(self, card_id: str, cards: Sequence[Card | Place], column: str) -> int:
        with suppress(ValueError):
            return [card.id for card in cards].index(self.usable(card_id).id)
        raise UserError(
            _('{id} is not in the column "{column}". Name a card that is.').format(id=card_id, column=column)
        )

    def archive(self, card_ids: Sequence[str]) -> None:
        self._shelve(card_ids, "cards", "archive", _("archive {id}"), _("{id} is archived already."))

    def restore(self, card_ids: Sequence[str]) -> None:
        self._shelve(card_ids, "archive", "cards", _("restore {id}"), _("{id} is not in the archive."))

    def _shelve(self, card_ids: Sequence[str], source: str, target: str, label: str, absent: str) -> None:
        with self._writing(label.format(id=_named(card_ids))) as changes:
            for card_id in card_ids:
                old, new = (self.folder / part / f"{card_id}.toml" for part in (source, target))
                if not old.exists():
                    raise UserError(absent.format(id=card_id))
                if new.exists():
                    raise UserError(
                        _("{id} is both on the board and in the archive. Rename one file.").format(id=card_id)
                    )
                changes[new] = old.read_bytes()
                changes[old] = None
                if target == "cards":
                    self._fix_column(changes, card_id, new)
            # git takes a folder that was emptied for a renamed one, and would move another branch's new cards too.
            if set(scanner.card_ids(self.folder / source)) <= set(card_ids):
                keeper = self.folder / source / ".gitkeep"
                changes[keeper] = files.read_if_present(keeper) or b""

    def _fix_column(self, changes: Changes, card_id: str, path: Path) -> None:
        """Move a restored card to the first column if its own has been removed."""
        card = card_or_problem(card_id, changes[path] or b"", "")
        if not card.problem and (placed := self._placed(card, self.board())).problem:
            changes.edit(path, {"column": placed.column})

    def update_board(self, change: Callable[[Board], Board], *, orphans_to: str | None = None) -> Board:
        """Edit board.toml. The cards of a removed column go to `orphans_to`; other cards stay where they are."""
        with self._writing(_("edit the board")) as changes:
            snapshot = self.snapshot()
            board = change(snapshot.board)
            path = self.folder / "board.toml"
            changes[path] = edits.edit_board(path.read_bytes(), board)
            kept = {column.id for column in board.columns}
            for typed in self._scanners["cards"].scan():
                card = snapshot.by_id.get(typed.id)
                if card is None or card.problem or typed.column in kept:
                    continue
                if card.column not in kept and orphans_to is None:
                    raise UserError(
                        _('The column "{name}" still holds cards. Move them first.').format(name=card.column)
                    )
                # A card that names its column by title, or not at all, would otherwise lose it.
                column = card.column if card.column in kept else board.column(orphans_to or "").id
                placed = self._placed(typed, board)
                if placed.problem or placed.column != column:
                    changes.edit(self.path(card.id), {"column": column})
        return board

    def changing(self, label: str) -> AbstractContextManager[Changes]:
        """Lock the board for a change of many files, which one undo takes back. The caller validates their content."""
        return self._writing(label, by_hand=False)

    def edits_by_hand(self, after: int) -> list[tuple[int, Card | None, Card]]:
        """What the user did to cards through Pupitre since that time: when, the card before, and after.

        It goes as far back as undo. Hold the board's lock, or a change may be in its file and not yet here.
        """
        board = self.board()

        def card(path: str, content: bytes) -> Card:
            return self._placed(card_or_problem(Path(path).stem, content, path), board)

        return [
            (
                step.by_hand_at,
                card(change.path, change.before) if change.before else None,
                card(change.path, change.after),
            )
            for step in History(self.folder).by_hand(after)
            for change in step.changes
            if change.after and change.path.startswith("cards/")
        ]

    def mending(self) -> AbstractContextManager[Changes]:
        """`changing`, also while board.toml is in conflict."""
        return self._writing(_("mend the conflicts"), by_hand=False, mending=True)

    def undo(self) -> str:
        """Take back the last change, and return what it was."""
        return self._undo_or_redo("undo", "redo", _("Nothing to undo."))

    def redo(self) -> str:
        return self._undo_or_redo("redo", "undo", _("Nothing to redo."))

    def _undo_or_redo(self, source: Pile, target: Pile, nothing: str) -> str:
        history = History(self.folder)
        with self._writing(None) as changes:
            if (step := history.last(source)) is None:
                raise UserError(nothing)
            for change in reversed(step.changes):
                path = self.folder / change.path
                try:
                    changes[path] = taken_back(change, files.read_if_present(path))
                except UserError:
                    history.drop_last(source)
                    message = _('"{step}" was skipped: {path} has changed since, and taking it back would lose that.')
                    raise UserError(message.format(step=step.label, path=self.shown(change.path))) from None
            history.push(target, Step(step.label, changes.write(self.folder)))
            history.drop_last(source)
        return step.label

    @contextmanager
    def _writing(self, label: str | None = None, *, by_hand: bool = True, mending: bool = False) -> Iterator[Changes]:
        """Nothing is written unless the whole block succeeds. A change with a label can be undone."""
        refuse_if_read_only()
        with files.locked(self.folder):
            if (self.folder / "board.toml").exists():
                try:
                    self.board()  # It may have a newer format, and some changes would never read it.
                except BrokenBoard as broken:
                    if not mending or broken.problem.message != toml_reader.conflict_message():
                        raise
            changes = Changes(label)
            try:
                yield changes
            except UnicodeEncodeError:
                raise UserError(
                    _("This text is not valid Unicode. Set the terminal to UTF-8, and type it again.")
                ) from None
            if (written := changes.write(self.folder)) and changes.label:
                with suppress(OSError):  # The board must work where the home folder is read-only.
                    at = time.time_ns() if by_hand and self.by_hand else 0
                    History(self.folder).record(Step(changes.label, written, at))
