"""Work out the files that an import would write. Nothing is written here."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from kanban.exchange.importing import links, marks, matching
from kanban.exchange.importing.incoming import Incoming, incoming, writable
from kanban.exchange.importing.layout import Layout
from kanban.exchange.importing.marks import Mark, fingerprint
from kanban.exchange.importing.merging import ARCHIVED, base_name, held_by, merge
from kanban.exchange.importing.outcome import Outcome
from kanban.exchange.importing.places import Place
from kanban.exchange.parsing.input import require_few_cards
from kanban.exchange.parsing.model import Reading, Skipped
from kanban.i18n import _
from kanban.model import limits
from kanban.model.boards import Board
from kanban.model.cards import SLOTS, Card, read_card, source_of
from kanban.model.errors import Invalid, UserError
from kanban.storage.documents import toml_writer
from kanban.storage.store import Store

DECLINED = "not_applied"


class Plan:
    def __init__(self, reading: Reading, stamp: Mark, place: Place, store: Store, new_board: Board | None) -> None:
        self.files: dict[Path, bytes | None] = {}
        self.outcome = Outcome(
            stamp.format, list(reading.skipped), reading.settings, taken=reading.taken, ignored=reading.ignored
        )
        self.outcome.new_board = store.name if new_board else ""
        self._store = store
        self._folders = {False: store.folder / "cards", True: store.folder / "archive"}
        live, archived = ([], []) if new_board else (store.snapshot().cards, store.archived())
        self._archived = {card.id for card in archived}
        cards = {card.id: card for card in (*archived, *live)}
        items = self._titled(reading)
        self.origin = matching.match(reading, items, cards.values(), stamp, place)
        self._stamp = replace(stamp, origin=self.origin)
        matching.give_ids(items, cards, self.origin)
        self._resume_moves(items, live, archived)
        self._refuse_broken(cards, items)
        # An export with fewer fields than the last one says nothing of the others.
        told = {name for item in reading.items for name, value in item.fields.items() if value is not None}
        told |= {"needs"} if reading.has_links else set()
        told |= {"parent"} if any(item.parent is not None for item in reading.items) else set()
        self._source_fields = [name for name in SLOTS if name in told]
        for field in links.FIELDS:
            links.link(field, items, cards, self._follows_source)

        board = new_board or store.board()
        # On a new board, our own export gets its own columns and no others.
        replaced = new_board and reading.columns and reading.columns[0].id
        self._layout = Layout([] if replaced else board.columns, reading.columns, live)
        if not any(item.card for item in items):  # Later on, a column that was removed here stays removed.
            self._layout.add_declared()
        self._twins: Counter[str] = Counter()
        for item in items:
            self._count(item)
            if item.card:
                self._update(item, item.card)
            else:
                self._create(item)
            self._twins[item.key] += 1
        require_few_cards(max(len(live) + self.outcome.placed.total(), len(archived) + self.outcome.archived))
        self.columns = self._layout.columns
        self.outcome.new_columns = [column.title for column in self._layout.added]

    def _titled(self, reading: Reading) -> list[Incoming]:
        items, size = [], 0
        for item in map(incoming, reading.items):
            items.append(item)
            size += len(msgspec.json.encode((item.status, item.fields, item.source))) + sum(map(len, item.item.needs))
            if size > limits.IMPORT_RESULT_BYTES:
                message = _("its cards would weigh over {limit} MiB. Import it in parts.")
                raise Invalid(message.format(limit=limits.IMPORT_RESULT_BYTES >> 20))
        self.outcome.skipped += [Skipped(item.key, _("no title")) for item in items if "title" not in item.fields]
        return [item for item in items if "title" in item.fields]

    def _resume_moves(self, items: list[Incoming], live: Sequence[Card], archived: Sequence[Card]) -> None:
        """Start again the move of any card that a killed import left in both `cards` and `archive`."""
        self._twice = self._archived & {card.id for card in live}
        shelved = {card.id: card for card in archived}
        for item in (item for item in items if item.id in self._twice):
            if item.item.archived:
                self._archived.remove(item.id)
            elif not shelved[item.id].problem:
                item.card = shelved[item.id]

    def _path(self, card: Card) -> Path:
        return self._folders[card.id in self._archived] / f"{card.id}.toml"

    def _refuse_broken(self, cards: dict[str, Card], items: list[Incoming]) -> None:
        """Refuse to go on while an imported card cannot be read, since it would be imported a second time."""
        ids = {item.id for item in items}
        for card in cards.values():
            if card.problem and (card.id in ids or marks.is_marked(self._store.path(card.id).read_bytes())):
                raise UserError(f"{card.problem} " + _("Repair it with: pupitre edit {id}").format(id=card.id))

    def _base(self, item: Incoming, card: Card) -> dict[str, str] | None:
        if item.item.id:
            return marks.commented_base(self._path(card).read_bytes())
        mark = marks.mark_of(card)
        return marks.read_base(mark.base) if mark else None

    def _follows_source(self, item: Incoming, field: str) -> bool:
        if item.card is None:
            return True
        base = self._base(item, item.card)
        return (
            (field in self._source_fields or bool(item.item.id))
            and base is not None
            and base.get(field, "") == fingerprint(getattr(item.card, field))
        )

    def _count(self, item: Incoming) -> None:
        self.outcome.links += len(item.needs)
        self.outcome.parents += len(item.parent)
        for field in links.FIELDS:
            self.outcome.absent_links += len(item.source.get(links.ABSENT[field], ()))
            self.outcome.circular_links += len(item.source.get(links.CIRCULAR[field], ()))
        self.outcome.misfits += item.misfits

    def _theirs(self, item: Incoming) -> dict[str, Any]:
        keys = item.fields | {"needs": item.needs} if item.needs else dict(item.fields)
        if item.parent:
            keys["parent"] = item.parent[0]
        if item.item.id:
            keys = writable(item.item.verbatim) | keys
            if item.source:
                held = keys.get("source", {})
                keys["source"] = (held if isinstance(held, dict) else {"source": held}) | item.source
        return keys

    def _source(self, item: Incoming, base: dict[str, str]) -> dict[str, Any]:
        stamp = self._stamp
        base["status"] = fingerprint(item.status)
        mark = Mark(
            stamp.format,
            item.key,
            stamp.origin,
            stamp.file,
            stamp.identity,
            marks.base_text(base),
            self._twins[item.key],
        )
        source = {"status": item.status} | item.source if item.status else dict(item.source)
        if marks.KEY in source:
            source[f"{marks.KEY} field"] = source.pop(marks.KEY)
        return source | {marks.KEY: msgspec.to_builtins(mark)}

    def _create(self, item: Incoming) -> None:
        column, archived = self._layout.column(item.status), item.item.archived
        keys = self._theirs(item)
        if item.status or not item.item.id:
            keys["column"] = column.id
        base = {base_name(name): fingerprint(value) for name, value in keys.items()}
        base[ARCHIVED] = fingerprint(archived)
        if item.item.id:
            content = self._checked(item, marks.with_commented_base(toml_writer.create(keys, SLOTS), base))
        else:
            keys["rank"], keys["source"] = self._layout.next_rank(column.id), self._source(item, base)
            content = toml_writer.create(keys, SLOTS)
            if len(content) > limits.FILE_BYTES:
                self._checked(item, content)
        self.files[self._folders[archived] / f"{item.id}.toml"] = content
        self.outcome.created += 1
        if archived:
            self.outcome.archived += 1
        else:
            self.outcome.placed[column.title] += 1

    def _update(self, item: Incoming, card: Card) -> None:
        archived, base = card.id in self._archived, self._base(item, card)
        ours, theirs = held_by(card, archived=archived), self._theirs(item) | {ARCHIVED: item.item.archived}
        names = dict.fromkeys([*(SLOTS if item.item.id else self._source_fields), *theirs])
        names.pop("column", None)
        if item.status and (item.item.id or (base or {}).get("status") != fingerprint(item.status)):
            theirs["column"], names["column"] = self._layout.column(item.status).id, None
        merged = merge(names, base, ours, theirs)
        changes = merged.taken
        if merged.declined:
            self.outcome.kept[card.id] = list(merged.declined)
        if not item.item.id:
            if "column" in changes:
                changes["rank"] = self._layout.next_rank(changes["column"])
            if (source := self._merged_source(item, card, merged.base, merged.declined)) is not None:
                changes["source"] = source
        if not changes:
            self.outcome.unchanged += 1
            return
        path = self._path(card)
        target = self._folders[changes.pop(ARCHIVED, archived)] / path.name
        content = toml_writer.edit(path.read_bytes(), ours, changes, SLOTS)
        if card.id in self._twice and target != path and not _alike(content, target.read_bytes()):
            raise UserError(_("{id} is both on the board and in the archive. Rename one file.").format(id=card.id))
        self.files[path] = None
        self.files[target] = self._checked(
            item, marks.with_commented_base(content, merged.base) if item.item.id else content
        )
        self.outcome.updated += 1

    def _merged_source(
        self, item: Incoming, card: Card, base: dict[str, str], declined: dict[str, Any]
    ) -> dict[str, Any] | None:
        """The card's new `[source]` table, or None if it is unchanged. Moving the source file changes no card."""
        old = source_of(card)
        worked_out = (*links.ABSENT.values(), *links.CIRCULAR.values(), DECLINED)
        new = {name: value for name, value in old.items() if name not in worked_out}
        new |= self._source(item, base) | ({DECLINED: declined} if declined else {})
        was = marks.read_base(old[marks.KEY].get("base", ""))
        same_base = was == {name: digits for name, digits in base.items() if digits}
        same_item = all(old[marks.KEY][name] == new[marks.KEY][name] for name in ("format", "key", "origin"))
        return (
            None if same_base and same_item and msgspec.to_builtins(new | {marks.KEY: old[marks.KEY]}) == old else new
        )

    def _checked(self, item: Incoming, content: bytes) -> bytes:
        try:
            read_card("", content)
        except Invalid as fault:
            message = _('"{title}" cannot become a card: {cause}')
            raise Invalid(message.format(title=item.fields["title"][:60], cause=fault)) from None
        return content


def _alike(one: bytes, other: bytes) -> bool:
    """Whether two card files are equal apart from their ranks, which have a random part."""
    first, second = (replace(read_card("", content), rank="") for content in (one, other))
    return first == second
