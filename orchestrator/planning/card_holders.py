"""Cards that a mission holds in another clone, whose journal is not here."""

from collections.abc import Iterable

from kanban.model.cards import Card
from kanban.model.errors import UserError
from kanban.model.text import one_line
from kanban.storage.public import Store
from orchestrator.base.i18n import _
from orchestrator.base.shared_board import SharingNotes
from orchestrator.journal.lookup import journals, taken_cards
from orchestrator.journal.reader import Journal
from orchestrator.mission.brief import SentCard
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.statuses import is_held


def _launched_elsewhere(card: Card, known: Iterable[Journal], store: Store) -> bool:
    progress = card.progress
    launch = (progress.get("mission"), progress.get("launched_at"))
    if any(launch == (each.recorded.name, each.recorded.launch and each.recorded.launch.at) for each in known):
        return False
    # A claim whose launch was cut short is in no journal.
    return not (store.is_shared and progress.get("clone") == SharingNotes(store.root).clone())


def held_elsewhere(card: Card, known: Iterable[Journal], store: Store) -> Reason | None:
    progress = card.progress
    if not is_held(progress) or not _launched_elsewhere(card, known, store):
        return None
    return Reason(Code.HELD_ELSEWHERE, (str(progress.get("launched_by", "?")),), str(progress.get("mission", "?")))


def holders(cards: Iterable[Card], known: list[Journal], store: Store) -> dict[str, Reason]:
    """Why these cards are not free, for those that are not."""
    afar = {card.id: reason for card in cards if (reason := held_elsewhere(card, known, store))}
    return afar | {card: Reason(Code.IN_MISSION, detail=name) for card, name in taken_cards(known, store).items()}


def require_unclaimed(sent: Iterable[SentCard], known: list[Journal], store: Store) -> None:
    """Refuse cards that a teammate has launched since they were planned, even if that mission is over already."""
    lost: dict[str, str] = {}
    for planned in (each for each in sent if store.is_shared and store.path(each.id).is_file()):
        card = store.card(planned.id)
        moved = planned.column != card.column == card.progress.get("column")
        if held_elsewhere(card, known, store) or (moved and _launched_elsewhere(card, known, store)):
            user, name = (str(card.progress.get(key, "?")) for key in ("launched_by", "mission"))
            lost[card.id] = one_line(f"{user} ({name})")
    if lost:
        raise Rejected(Code.CLAIMED, *lost, detail=", ".join(dict.fromkeys(lost.values())))


def release_card(store: Store, card_id: str) -> None:
    known = journals(store.root)
    if name := taken_cards(known, store).get(card_id):
        message = _("The mission {name} of this clone holds that card. Drop its task, or stop the mission.")
        raise UserError(message.format(name=name))
    card = store.usable(card_id)
    bare_claim = "clone" in card.progress and "from" not in card.progress  # Its launch was cut short.
    if held_elsewhere(card, known, store) is None and not bare_claim:
        raise UserError(_("No mission holds that card. It can be planned as it is."))
    store.update(card_id, {"progress": None})
