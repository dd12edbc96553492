"""Cards as plain text."""

from collections.abc import Sequence

from kanban.i18n import _
from kanban.model.cards import Card
from kanban.model.clashes import clashes_of
from kanban.model.snapshot import Snapshot
from kanban.model.text import one_line


def as_table(rows: Sequence[tuple[str, str]]) -> str:
    width = max(len(label) for label, _value in rows)
    return "\n".join(f"{label:{width}}  " + value.replace("\n", "\n" + " " * (width + 2)) for label, value in rows)


def piped_lines(cards: Sequence[Card]) -> str:
    """For cut, grep and awk: id, column, title and labels, parted by tabs."""
    rows = [(card.id, card.column, card.title, ",".join(card.labels)) for card in cards]
    return "\n".join(["\t".join(row if "".join(row).isprintable() else map(one_line, row)) for row in rows])


def listing(cards: Sequence[Card], snapshot: Snapshot) -> str:
    titles = {column.id: column.title for column in snapshot.board.columns}
    by_column: dict[str, list[Card]] = {}
    for card in cards:
        by_column.setdefault(card.column, []).append(card)
    return "\n\n".join(
        "\n".join([f"{one_line(titles.get(column, column))} ({len(held)})", *(_line(card, snapshot) for card in held)])
        for column, held in by_column.items()
    )


def flat_listing(cards: Sequence[Card], snapshot: Snapshot) -> str:
    """For sorted cards, whose columns are mixed."""
    titles = {column.id: one_line(column.title) for column in snapshot.board.columns}
    width = max(map(len, titles.values()))
    return "\n".join(f"{titles.get(card.column, card.column):{width}}{_line(card, snapshot)}" for card in cards)


def _line(card: Card, snapshot: Snapshot) -> str:
    parts = [snapshot.short_id(card.id), card.title]
    if clashes_of(card):
        parts.append("≠ " + _("clash"))
    parts += [f"#{label}" for label in card.labels]
    if card.assignee:
        parts.append(f"@{card.assignee}")
    if card.priority:
        parts.append(f"!{card.priority}")
    if card.due:
        parts.append(_("due {date}").format(date=card.due))
    if card.checklist:
        parts.append(f"{sum(item.done for item in card.checklist)}/{len(card.checklist)}")
    if card.id in snapshot.children:
        done, total = snapshot.children_done(card)
        parts.append(_("{done}/{total} children").format(done=done, total=total))
    if card.needs and (waits := snapshot.waits_for(card)):
        parts.append(_("waits for {ids}").format(ids=", ".join(map(snapshot.short_id, waits))))
    return "  " + "  ".join(map(one_line, parts))
