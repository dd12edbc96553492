"""Cards as their missions' journals know them, whatever their files say."""

from msgspec.structs import replace

from kanban.model.cards import Card
from kanban.plugins import Badge
from orchestrator.base.i18n import _
from orchestrator.card_sync.projection import mission_inputs, projected
from orchestrator.service.live.watching import Followed, Reading
from orchestrator.views.cards.badges import card_badges


class Overlay:
    def __init__(self) -> None:
        self._reading = Reading()
        self._holders: dict[str, Followed] = {}
        self._drawn: dict[str, tuple[object, Card | None]] = {}  # None where the file is up to date.

    def follow(self, reading: Reading) -> None:
        self._reading = reading
        launched = [(each.mission.launch.at, each) for each in reading.missions.values() if each.mission.launch]
        launched.sort(key=lambda pair: pair[0])
        self._holders = {card: each for _at, each in launched for card in each.card_statuses}

    def holder(self, card: Card) -> Followed | None:
        """Once a mission has ended and written a card, a file without its progress is the user's own doing."""
        followed = self._holders.get(card.id)
        if followed is None or followed.mission.launch is None or card.problem:
            return None
        written, launched = str(card.progress.get("launched_at", "")), followed.mission.launch.at
        lagging = written < launched and (followed.mission.live or card.id in followed.unwritten)
        return followed if written == launched or lagging else None

    def revert_of(self, card: Card) -> str | None:
        """The commit that reverted the card's work behind its mission's back."""
        return self._reading.reverted.get(str(card.progress.get("commit"))) if self._reading.reverted else None

    def badges(self, card: Card, how_to_answer: str) -> list[Badge]:
        if (revert := self.revert_of(card)) and card.progress.get("status") == "merged":
            return [Badge(_("✗ reverted by {commit}").format(commit=revert[:7]), "error")]
        holder = self.holder(card)
        return card_badges(card, holder.mission if holder else None, self._reading.landed, how_to_answer)

    def of(self, card: Card) -> Card:
        if not card.progress and card.id not in self._holders:  # Every card of the board comes here at each drawing.
            return card
        card, board = self._live(card), self._reading.board
        if not (board and self.revert_of(card)):
            return card
        # Work that was reverted is not Done. Its file is left alone, so that undoing the revert is enough.
        done = any(column.id == card.column and column.role == "done" for column in board.columns)
        review = board.with_role("review")
        return replace(card, column=review.id) if done and review else card

    def _live(self, card: Card) -> Card:
        followed, board = self.holder(card), self._reading.board
        if followed is None or board is None:
            return card
        mission, card_status = followed.mission, followed.card_statuses[card.id]
        # The clock redraws the board every second, and few cards change with it.
        inputs = (card, card_status, board, mission_inputs(mission, card))
        if card.id not in self._drawn or self._drawn[card.id][0] != inputs:
            live = projected(card, mission, card_status, board, mission.origins[card.id])
            lags = any(getattr(card, key) != value for key, value in live.items())
            self._drawn[card.id] = (inputs, replace(card, **live) if lags else None)
        return self._drawn[card.id][1] or card
