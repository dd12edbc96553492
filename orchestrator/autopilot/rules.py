"""Which cards the autopilot may take, how it runs them, and what counts as a failure. No I/O."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from kanban.model.cards import Card
from kanban.model.snapshot import Snapshot
from orchestrator.base.sent_cards import sent_card
from orchestrator.mission.brief import SentCard
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Mission
from orchestrator.mission.statuses import is_held
from orchestrator.mission.waiting import waits_for_user
from orchestrator.planning.epics import with_children

MOST_FAILURES = 3
MOST_WAITING = 10
# Past any of these, a card is planned.
_SMALL_MINUTES, _SMALL_CHECKLIST, _SMALL_CHARACTERS = 30, 5, 2000


def digest(cards: Iterable[SentCard]) -> str:
    """Of all that a model would be told. The column is not: a mission moves it."""
    return sha256(msgspec.json.encode([replace(card, column="") for card in cards])).hexdigest()[:32]


def digest_of(card: Card, snapshot: Snapshot) -> str:
    """With its open children, and what its parents add to it."""
    return digest(map(sent_card, with_children([card], snapshot)))


def approved_by_edits(
    approved: Mapping[str, str], column: str, edits: Iterable[tuple[Card | None, Card]], snapshot: Snapshot
) -> dict[str, str]:
    """To put a card in the column by hand approves it. To edit it there approves no more than the edit."""
    found = dict(approved)
    for before, after in edits:
        if after.problem or after.column != column:
            found.pop(after.id, None)
        elif before is None or before.column != column or found.get(after.id) == digest_of(before, snapshot):
            found[after.id] = digest_of(after, snapshot)
    return found


def is_free(card: Card, snapshot: Snapshot) -> bool:
    """No mission has it, or has just finished its children."""
    leaves = with_children([card], snapshot)
    only_done_children = card.id in snapshot.children and [leaf.id for leaf in leaves] == [card.id]
    return not (card.problem or is_held(card.progress) or only_done_children)


def is_small(card: Card, snapshot: Snapshot) -> bool:
    return (
        card.level not in ("high", "extreme")
        and (card.minutes or 0) <= _SMALL_MINUTES
        and len(card.checklist) <= _SMALL_CHECKLIST
        and len(card.description) <= _SMALL_CHARACTERS
        and len(with_children([card], snapshot)) == 1
    )


def at_work(mission: Mission) -> bool:
    return mission.phase == "running" or mission.thinking


def failure_of(mission: Mission) -> Reason | None:
    """Once it stands still. A question, or a finding that is held, is no failure."""
    if at_work(mission):
        return None
    if mission.ended:
        return mission.final_failure if mission.launch else mission.reason  # Why it got no plan.
    reasons = (wait.reason for wait in waits_for_user(mission) if wait.kind in ("failure", "paused"))
    return next((reason for reason in reasons if reason and reason.code != Code.AUTOPILOT_SPENT), None)


def agents_in_use(missions: Sequence[Mission]) -> int:
    return sum(mission.settings.agents for mission in missions if at_work(mission))
