"""Cards that a mission holds in another clone, whose journal is not here."""

from collections.abc import Iterable

from kanban.cards import Card
from kanban.errors import Refusal
from kanban.store import Store
from orchestrator.i18n import _
from orchestrator.mission.brief import Reason
from orchestrator.mission.statuses import SETTLED
from orchestrator.runner.journal import Journal
from orchestrator.runner.missions import journals, taken_cards


def held_elsewhere(card: Card, known: Iterable[Journal]) -> Reason | None:
    progress = card.progress
    if progress.get("status", "merged") in SETTLED or progress.get("ended"):
        return None
    launch = (progress.get("mission"), progress.get("launched_at"))
    if any(launch == (each.recorded.name, each.recorded.launch and each.recorded.launch.at) for each in known):
        return None
    return Reason("held_elsewhere", (str(progress.get("launched_by", "?")),), str(progress.get("mission", "?")))


def holders(cards: Iterable[Card], known: list[Journal], store: Store) -> dict[str, Reason]:
    """Why these cards are not free, for those that are not."""
    afar = {card.id: reason for card in cards if (reason := held_elsewhere(card, known))}
    return afar | {card: Reason("in_mission", detail=name) for card, name in taken_cards(known, store).items()}


def release_card(store: Store, card_id: str) -> None:
    known = journals(store.root)
    if name := taken_cards(known, store).get(card_id):
        message = _("The mission {name} of this clone holds that card. Drop its task, or stop the mission.")
        raise Refusal(message.format(name=name))
    if held_elsewhere(store.usable(card_id), known) is None:
        raise Refusal(_("No mission holds that card. It can be planned as it is."))
    store.update(card_id, {"progress": None})
