"""The green light: only for the plan that the user saw, on the cards and settings that it was made from."""

import getpass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from kanban import files
from kanban.store import Store
from orchestrator.config import load_config
from orchestrator.mission.brief import Refused
from orchestrator.mission.commands import GreenLight
from orchestrator.mission.state import Launch, Mission
from orchestrator.runner import briefing
from orchestrator.runner.casting import require_installed, require_key
from orchestrator.runner.desk import Desk
from orchestrator.runner.missions import journals, taken_cards
from orchestrator.runner.planning import require_room
from orchestrator.workspace.receipt import take_inventory
from orchestrator.workspace.repository import Repository


def require_launchable(mission: Mission, repository: Repository) -> None:
    if mission.ended:
        raise Refused("ended")
    if mission.launch:
        raise Refused("already_launched")
    if not mission.tasks:
        raise Refused("no_plan_yet")
    brief, config = mission.brief, load_config()
    store = Store(Path(brief.root), brief.board)
    repository.require_usable()
    others = [journal for journal in journals(store.root) if journal.folder.name != mission.name]
    planned = {card for task in mission.tasks.values() for card in task.spec.cards}
    taken = taken_cards(others, store)
    if lost := sorted(planned & taken.keys()):
        raise Refused("card_taken", *lost, detail=taken[lost[0]])
    snapshot = store.snapshot()
    cards = [snapshot.by_id[card.id] for card in brief.cards if card.id in planned and card.id in snapshot.by_id]
    now = set(briefing.sort_out(cards, store, repository, {})[0])
    if changed := [card.id for card in brief.cards if card.id in planned and card not in now]:
        raise Refused("stale_cards", *changed)
    if differing := briefing.fingerprint(store, snapshot.board, config).items() ^ brief.fingerprint.items():
        raise Refused("stale_settings", *sorted({name for name, _digest in differing}))
    require_room(repository, mission.name, [journal.recorded for journal in others])
    require_installed(mission)
    require_key(mission, config)


def launch(desk: Desk, revision: int) -> None:
    repository = desk.workspace.repository
    with files.locked(repository.common_dir):  # Two missions must not claim one card at once.
        require_launchable(desk.mission, repository)
        files.replace(desk.folder.inventory, msgspec.json.encode(take_inventory(repository)))
        who = repository.setting("user.name") or getpass.getuser()
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        start = Launch(repository.git("rev-parse", "HEAD"), repository.current_branch(), who, at)
        desk.dispatch(GreenLight(revision, start), "user")
