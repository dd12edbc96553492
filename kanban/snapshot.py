"""A board and its cards at one moment."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from operator import attrgetter

from kanban.boards import Board
from kanban.cards import Card, short_id
from kanban.errors import Problem, Refusal, did_you_mean, suggest
from kanban.i18n import _
from kanban.text import natural


def in_order(cards: Iterable[Card]) -> list[Card]:
    ordered = sorted(cards, key=attrgetter("rank"))
    uses = Counter(map(attrgetter("rank"), ordered))
    if len(uses) < len(ordered):  # Only ties pay for a natural sort of their ids.
        ordered.sort(key=lambda card: (card.rank, natural(card.id) if uses[card.rank] > 1 else "", card.id))
    return ordered


def resolve_id(typed: str, ids: Collection[str]) -> str:
    """An exact id, else the only one that starts with what was typed."""
    if typed in ids:
        return typed
    prefix = typed.casefold()
    matches = sorted(known for known in ids if prefix and known.casefold().startswith(prefix))
    if len(matches) == 1:
        return matches[0]
    if matches:
        shown = ", ".join(matches[:5]) + (", …" if len(matches) > 5 else "")
        raise Refusal(_('"{id}" matches several cards: {ids}. Type more of it.').format(id=typed, ids=shown))
    by_word = sorted(known for known in ids if prefix and prefix in known.casefold())
    advice = suggest(by_word[0]) if by_word else did_you_mean(typed, {known[: max(len(typed), 6)] for known in ids})
    raise Refusal(_('No card "{id}".').format(id=typed) + (advice or " " + _("See: pupitre list")))


class Snapshot:
    """Broken cards are in `cards` too, with their `problem`, in the first column unless theirs is known."""

    def __init__(self, board: Board, cards: Iterable[Card], archived: Collection[str] = ()) -> None:
        self.board = board
        self.archived = frozenset(archived)
        by_column: dict[str, list[Card]] = {column.id: [] for column in board.columns}
        for card in cards:
            by_column[card.column].append(card)
        self.columns = {column: in_order(held) for column, held in by_column.items()}
        self.cards = [card for held in self.columns.values() for card in held]

    @cached_property
    def by_id(self) -> dict[str, Card]:
        return {card.id: card for card in self.cards}

    @property
    def problems(self) -> list[Problem]:
        return [card.problem for card in self.cards if card.problem]

    @cached_property
    def _codes(self) -> Counter[str]:
        return Counter(card_id[:6] for card_id in (*self.by_id, *self.archived))

    def short_id(self, card_id: str) -> str:
        """Enough of the id to type."""
        return short_id(card_id) if self._codes[card_id[:6]] == 1 else card_id

    def is_done(self, card: Card) -> bool:
        return any(column.id == card.column and column.role == "done" for column in self.board.columns)

    def waits_for(self, card: Card) -> list[str]:
        """The ids of its needs that are neither done nor archived."""
        return [
            need
            for need in card.needs
            if (not self.is_done(self.by_id[need]) if need in self.by_id else need not in self.archived)
        ]
