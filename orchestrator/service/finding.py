"""Which missions there are, and which one the user means."""

from collections.abc import Callable
from dataclasses import dataclass

from kanban.model.errors import UserError
from kanban.storage.public import Store
from orchestrator.card_sync.write_back import catch_up
from orchestrator.journal.folder import mission_folders
from orchestrator.journal.lookup import find_mission
from orchestrator.journal.reader import NewerJournal, read_undamaged
from orchestrator.mission.state import Mission
from orchestrator.service.handle import Handle, handle_of


@dataclass(frozen=True)
class Newer:
    """A mission that a newer version wrote, and that this one cannot read."""

    name: str
    problem: str


def names(store: Store) -> list[str]:
    return [folder.name for folder in mission_folders(store.root)]


def peek(store: Store) -> Mission:
    """The likeliest mission, with no side effect: for shell completion."""
    return find_mission(store, None).mission


def find(store: Store, name: str | None, *preferences: Callable[[Mission], bool], reread_cards: bool = False) -> Handle:
    """It also writes the cards that the mission's runner had to leave."""
    journal = find_mission(store, name, *preferences)
    catch_up(journal, reread=reread_cards)
    return handle_of(journal)


def find_subject(store: Store, typed: str, name: str | None) -> tuple[Handle, str]:
    """A card's id with the mission that the card names; or else a task's id."""
    try:
        card = store.card(store.resolve(typed))
    except UserError:
        handle = find(store, name)
        if typed not in handle.mission.tasks:
            raise
        return handle, typed
    return find(store, name or str(card.progress.get("mission", "")) or None), card.id


def listed(store: Store) -> list[tuple[float, Handle | Newer]]:
    """Each mission with the time of its last activity, the latest first."""
    found: list[tuple[float, Handle | Newer]] = []
    for folder in mission_folders(store.root):
        try:
            found += [(journal.written_at, handle_of(journal)) for journal in read_undamaged([folder])]
        except NewerJournal as refusal:
            found.append((folder.journal.stat().st_mtime, Newer(folder.name, str(refusal))))
    return sorted(found, key=lambda pair: pair[0])[::-1]
