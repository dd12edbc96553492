"""One board on disk. Every write is: lock, read again, change, replace atomically."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kanban import edits, files, limits, ranks, toml_reader, values
from kanban.boards import Board, read_board
from kanban.cards import READERS, Card, new_id
from kanban.changes import Changes, taken_back
from kanban.errors import Invalid, Problem, Refusal, did_you_mean
from kanban.history import History, Pile, Step
from kanban.i18n import _
from kanban.scanner import Scanner, card_ids, card_or_problem
from kanban.snapshot import Snapshot, resolve_id
from kanban.text import natural


def refuse_if_read_only() -> None:
    if os.environ.get("PUPITRE_READ_ONLY"):
        raise Refusal(_("The board is read-only here (PUPITRE_READ_ONLY is set). An agent reports; it does not edit."))


class BrokenBoard(Refusal):
    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


class Store:
    """Methods take full ids; `resolve` turns what the user typed into one."""

    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.name = name
        self.folder = root / "boards" / name
        self._scanners = {part: Scanner(self.folder / part, self.shown(part)) for part in ("cards", "archive")}

    def shown(self, path: str) -> str:
        return f"boards/{self.name}/{path}"

    def path(self, card_id: str) -> Path:
        """The card's file, in the archive if that is where it is."""
        live, archived = (self.folder / part / f"{card_id}.toml" for part in ("cards", "archive"))
        return archived if not live.exists() and archived.exists() else live

    def board(self) -> Board:
        content = files.read_limited(self.folder / "board.toml")
        try:
            return read_board(self.name, content)
        except Invalid as fault:
            raise BrokenBoard(self.problem(self.folder / "board.toml", fault)) from None

    def problem(self, path: Path, fault: Invalid) -> Problem:
        line = toml_reader.line_of(fault, files.read_if_present(path) or b"")
        return Problem(str(path.relative_to(self.root)), line, str(fault))

    def snapshot(self) -> Snapshot:
        board = self.board()
        ids = {column.id for column in board.columns}
        cards = (card if card.column in ids else self._placed(card, board) for card in self._scanners["cards"].scan())
        return Snapshot(board, cards, card_ids(self.folder / "archive"))

    def archived(self) -> list[Card]:
        return sorted(self._scanners["archive"].scan(), key=lambda card: natural(card.id))

    def card(self, card_id: str) -> Card:
        path = self.path(card_id)
        if not path.is_file():
            raise Refusal(_('No card "{id}".').format(id=card_id) + " " + _("See: pupitre list"))
        return self.card_from(card_id, files.read_limited(path))

    def card_from(self, card_id: str, content: bytes) -> Card:
        card = card_or_problem(card_id, content, str(self.path(card_id).relative_to(self.root)))
        return self._placed(card, self.board())

    def resolve(self, typed: str) -> str:
        if typed and "/" not in typed and len(typed) < 200 and self.path(typed).is_file():
            return typed
        live, archived = card_ids(self.folder / "cards"), card_ids(self.folder / "archive")
        prefix = typed.casefold()
        on_board = [known for known in live if known.casefold().startswith(prefix)]
        return resolve_id(typed, on_board or {*live, *archived})

    def _placed(self, card: Card, board: Board) -> Card:
        first = board.columns[0].id
        try:
            return replace(card, column=board.column(card.column).id if card.column else first)
        except Invalid as fault:
            return replace(card, column=first, problem=self.problem(self.path(card.id), fault))

    def add(self, fields: Mapping[str, Any]) -> Card:
        """Add a card at the end of its column. Values may be as the user typed them."""
        with self._writing() as changes:
            snapshot = self.snapshot()
            if len(snapshot.cards) >= limits.CARDS:
                raise Refusal(_("This board holds {limit} cards. Archive some first.").format(limit=limits.CARDS))
            keys = self._read({"title": "", "column": "", "created": date.today(), **fields})
            held = [card.rank for card in snapshot.columns[keys["column"]]]
            card_id = new_id(keys["title"])
            while self.path(card_id).exists():
                card_id = new_id(keys["title"])
            changes.label = _("add {id}").format(id=card_id)
            changes[self.path(card_id)] = edits.new_card({"rank": ranks.place(held, len(held))[0]} | keys)
        return self.card(card_id)

    def update(self, card_id: str, fields: Mapping[str, Any], *, base: Card | None = None) -> Card:
        """Change fields; None or an empty value removes one.

        With `base`, the card as the user last saw it, a field that someone else changed too raises `Conflict`.
        """
        with self._writing(_("edit {id}").format(id=card_id)) as changes:
            current = self.usable(card_id)
            keys = self._read(fields, current)
            if base is not None and (found := edits.clashes(base, keys, current)):
                raise edits.Conflict(found, current)
            if keys.get("column", current.column) != current.column and "rank" not in keys:
                held = [card.rank for card in self.snapshot().columns[keys["column"]]]
                keys["rank"] = ranks.place(held, len(held))[0]
            changes.edit(self.path(card_id), keys)
        return self.card(card_id)

    def revise(self, card_id: str, revision: Callable[[Card], Mapping[str, Any]], *, undoable: bool = True) -> None:
        """Change fields according to what the card holds once the lock is taken."""
        with self._writing(_("edit {id}").format(id=card_id) if undoable else None) as changes:
            card = self.usable(card_id)
            changes.edit(self.path(card_id), self._read(revision(card), card))

    def overwrite(self, card_id: str, content: bytes, *, expected: bytes) -> bool:
        """Write a file that the user edited as text. False, and nothing written, if it is no longer `expected`."""
        with self._writing(_("edit {id}").format(id=card_id)) as changes:
            if (files.read_if_present(self.path(card_id)) or b"") != expected:
                return False
            changes[self.path(card_id)] = content
        return True

    def move(self, card_ids: Sequence[str], column: str, *, before: str | None = None) -> None:
        """Put cards above the card `before`, or at the end of the column."""
        with self._writing(_("move {id}").format(id=", ".join(card_ids))) as changes:
            snapshot = self.snapshot()
            target = snapshot.board.column(column).id
            moving = set(card_ids)
            others = [card for card in snapshot.columns[target] if card.id not in moving and not card.problem]
            order, held = [card.id for card in others], [card.rank for card in others]
            index = order.index(before) if before in order else len(order)
            for card_id in card_ids:
                if self.usable(card_id).id not in snapshot.by_id:
                    raise Refusal(_("{id} is archived. Bring it back with: pupitre restore {id}").format(id=card_id))
                rank, displaced = ranks.place(held, index)
                changes.edit(self.path(card_id), {"column": target, "rank": rank})
                for other, other_rank in zip(order[index:], displaced, strict=False):
                    changes.edit(self.path(other), {"rank": other_rank})
                held[index : index + len(displaced)] = [rank, *displaced]
                order.insert(index, card_id)
                index += 1

    def archive(self, card_ids: Sequence[str]) -> None:
        self._shelve(card_ids, "cards", "archive", _("archive {id}"), _("{id} is archived already."))

    def restore(self, card_ids: Sequence[str]) -> None:
        self._shelve(card_ids, "archive", "cards", _("restore {id}"), _("{id} is not in the archive."))

    def _shelve(self, card_ids: Sequence[str], source: str, target: str, label: str, absent: str) -> None:
        with self._writing(label.format(id=", ".join(card_ids))) as changes:
            for card_id in card_ids:
                old, new = (self.folder / part / f"{card_id}.toml" for part in (source, target))
                if not old.exists():
                    raise Refusal(absent.format(id=card_id))
                if new.exists():
                    raise Refusal(
                        _("{id} is both on the board and in the archive. Rename one file.").format(id=card_id)
                    )
                changes[new] = old.read_bytes()
                changes[old] = None
                if target == "cards":
                    self._rehome(changes, card_id, new)

    def _rehome(self, changes: Changes, card_id: str, path: Path) -> None:
        """A card may come back after its column was removed."""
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
                    raise Refusal(_('The column "{name}" still holds cards. Move them first.').format(name=card.column))
                # A card that names its column by title, or not at all, would otherwise lose it.
                column = card.column if card.column in kept else board.column(orphans_to or "").id
                placed = self._placed(typed, board)
                if placed.problem or placed.column != column:
                    changes.edit(self.path(card.id), {"column": column})
        return board

    def changing(self, label: str) -> AbstractContextManager[Changes]:
        """For a change of many files that one undo takes back. The caller answers for their content."""
        return self._writing(label)

    def undo(self) -> str:
        """Take back the last change, and return what it was."""
        return self._travel("undo", "redo", _("Nothing to undo."))

    def redo(self) -> str:
        return self._travel("redo", "undo", _("Nothing to redo."))

    def _travel(self, source: Pile, target: Pile, nothing: str) -> str:
        history = History(self.folder)
        with self._writing(None) as changes:
            if (step := history.last(source)) is None:
                raise Refusal(nothing)
            for change in reversed(step.changes):
                path = self.folder / change.path
                try:
                    changes[path] = taken_back(change, files.read_if_present(path))
                except Refusal:
                    history.drop_last(source)
                    message = _('"{step}" was skipped: {path} has changed since, and taking it back would lose that.')
                    raise Refusal(message.format(step=step.label, path=self.shown(change.path))) from None
            history.push(target, Step(step.label, changes.write(self.folder)))
            history.drop_last(source)
        return step.label

    def usable(self, card_id: str) -> Card:
        card = self.card(card_id)
        if card.problem:
            raise Refusal(f"{card.problem} " + _("Repair it with: pupitre edit {id}").format(id=card_id))
        return card

    def _read(self, fields: Mapping[str, Any], card: Card | None = None) -> dict[str, Any]:
        for key in fields:
            if key.lower() not in READERS:
                advice = did_you_mean(key, READERS) or " " + _("The keys are: {keys}.").format(keys=", ".join(READERS))
                raise Refusal(_('A card has no key "{key}".').format(key=key) + advice)
        keys = values.read_keys({key: "" if value is None else value for key, value in fields.items()}, READERS)
        if "column" in keys:
            board = self.board()
            keys["column"] = board.column(keys["column"]).id if keys["column"] else board.columns[0].id
        if keys.get("needs"):
            had = card.needs if card else []
            keys["needs"] = list(dict.fromkeys(need if need in had else self.resolve(need) for need in keys["needs"]))
            if card:
                self._refuse_cycle(card.id, [need for need in keys["needs"] if need not in had])
        return keys

    def _refuse_cycle(self, card_id: str, added: list[str]) -> None:
        seen: set[str] = set()
        for first in added:
            pending = [first]
            while pending:
                need = pending.pop()
                if need == card_id:
                    message = _("{id} cannot need {need}: it would wait for itself. Remove one of the needs.")
                    raise Refusal(message.format(id=card_id, need=first))
                if need not in seen and "/" not in need and self.path(need).is_file():
                    seen.add(need)
                    pending += self.card(need).needs

    @contextmanager
    def _writing(self, label: str | None = None) -> Iterator[Changes]:
        """Nothing is written unless the whole block succeeds. A change with a label can be undone."""
        refuse_if_read_only()
        with files.locked(self.folder):
            changes = Changes(label)
            try:
                yield changes
            except UnicodeEncodeError:
                raise Refusal(
                    _("This text is not valid Unicode. Set the terminal to UTF-8, and type it again.")
                ) from None
            if (written := changes.write(self.folder)) and changes.label:
                with suppress(OSError):  # The board must work where the home folder is read-only.
                    History(self.folder).record(Step(changes.label, written))
