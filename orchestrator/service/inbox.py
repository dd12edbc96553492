"""All that waits for the user, across missions."""

from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from kanban.model.boards import Board
from kanban.model.cards import Card
from kanban.storage.public import Store
from orchestrator.journal.lookup import journals
from orchestrator.journal.standing import Standing, standing_file
from orchestrator.mission.state import Mission
from orchestrator.mission.waiting import Kind, is_autopilots, waits_for_user
from orchestrator.service.handle import handle_of, probed
from orchestrator.views.inbox import Item, item_of, of_autopilot
from orchestrator.workspace.queries.drift import still_to_land


def inbox(store: Store) -> tuple[Item, ...]:
    """Of every board of this clone."""
    missions = [probed(handle_of(journal)).mission for journal in journals(store.root) if journal.place != "copy"]
    snapshot = store.snapshot()
    results = unlanded_results(missions, snapshot.board, snapshot.cards)
    return items_of(missions, results, autopilot_of(store), snapshot.cards)


def autopilot_of(store: Store) -> Standing | None:
    """None unless it is on."""
    return standing_file(store.root).now()


def unlanded_results(missions: Sequence[Mission], board: Board | None, cards: Iterable[Card]) -> set[str]:
    """The names of the missions with work to land; and of those with none, while a card of theirs is in Review."""
    review = board.with_role("review") if board else None
    in_review = {str(card.progress.get("mission")) for card in cards if review and card.column == review.id}
    empty_handed = {mission.name for mission in missions if mission.name in in_review and not mission.has_result}
    return empty_handed | still_to_land(missions)


def items_of(
    missions: Iterable[Mission], results: Collection[str], autopilot: Standing | None, cards: Iterable[Card]
) -> tuple[Item, ...]:
    """The most pressing first."""
    open_ones = (mission for mission in missions if not mission.ended or mission.name in results)
    waits = ((wait, mission) for mission in open_ones for wait in waits_for_user(mission))
    items = [item_of(wait, mission) for wait, mission in waits if not (autopilot and is_autopilots(wait, mission))]
    if autopilot:
        items += of_autopilot(autopilot, {card.id: card.title for card in cards} if autopilot.unapproved else {})
    return tuple(sorted(items, key=lambda item: (get_args(Kind).index(item.kind), item.mission or "")))
