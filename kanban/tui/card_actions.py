"""What the user does to cards, from where the cursor is."""

from collections.abc import Callable

from kanban.cards import Card
from kanban.errors import Refusal
from kanban.i18n import _
from kanban.store import Store
from kanban.tui.board_view import BoardView
from kanban.tui.editor import CardEditor


class CardActions:
    def __init__(self, store: Store, view: BoardView, reload: Callable[[], None]) -> None:
        self._store = store
        self._view = view
        self._reload = reload

    async def create(self) -> None:
        blank = Card("", "", column=self._view.lane.column.id)
        await self._view.app.push_screen(CardEditor(self._store, blank, self._view.lane.column), self._follow)

    async def open(self) -> None:
        if drawn := self._usable_card():
            # The form starts from the file, as a plugin's overlay is not the user's to save.
            filed = self._store.card(drawn.id)
            _refuse_if_broken(filed)
            editor = CardEditor(self._store, filed, self._view.lane.column, drawn.progress)
            await self._view.app.push_screen(editor, self._follow)

    def move_sideways(self, direction: int) -> None:
        target = self._view.column + direction
        if (card := self._usable_card()) and 0 <= target < len(self._view.lanes):
            self._store.move([card.id], self._view.lanes[target].column.id)
            self._follow(card.id)

    def move_along(self, direction: int) -> None:
        if (card := self._usable_card()) is None:
            return
        lane = self._view.lane
        # Broken cards are never rewritten, so they have no place in the order.
        order = [other.id for other in lane.cards if not other.problem]
        target = order.index(card.id) + direction
        if 0 <= target < len(order):
            order.remove(card.id)
            self._store.move([card.id], lane.column.id, before=order[target] if target < len(order) else None)
            self._follow(card.id)

    def _usable_card(self) -> Card | None:
        if card := self._view.card:
            _refuse_if_broken(card)
        return card

    def _follow(self, card_id: str | None) -> None:
        if card_id:
            self._reload()
            self._view.go_to_card(card_id)


def _refuse_if_broken(card: Card) -> None:
    if card.problem:
        raise Refusal(f"{card.problem}\n" + _("Correct the file: the card comes back as soon as you save it."))
