"""Pick among the values that a merge left in a card or in board.toml."""

import asyncio
from functools import partial
from pathlib import Path

from kanban.i18n import _
from kanban.model.clashes import OpenClash
from kanban.sharing.picking import all_clashes, card_clashes, pick
from kanban.storage.store import Store
from kanban.tui.board.board_view import BoardView
from kanban.tui.editor.clashes import rival_values
from kanban.tui.sync.writes import Writes
from kanban.tui.toolkit.dialogs import toast


async def settle_all(store: Store, view: BoardView, writes: Writes) -> None:
    """Ask about every clash, starting with the card under the cursor. Call it from a worker."""
    await writes.settled()
    pointed = view.card.id if view.card else ""
    # A store's scans are not for two threads.
    found = await asyncio.to_thread(all_clashes, Store(store.root, store.name))
    if not found:
        toast(view.app, _("There is no clash to settle."))
    await _ask_about(store, view, writes, sorted(found, key=lambda pair: pair[0].stem != pointed))


async def settle_card(store: Store, view: BoardView, writes: Writes, card_id: str) -> bool:
    """False if it has no clash, or if the user leaves one for later."""
    await writes.settled()
    found = card_clashes(store, [store.card(card_id)])
    return bool(found) and await _ask_about(store, view, writes, found)


async def _ask_about(store: Store, view: BoardView, writes: Writes, found: list[tuple[Path, OpenClash]]) -> bool:
    for path, clash in found:
        if (choice := await view.app.push_screen_wait(rival_values(store, path, clash))) is None:
            return False
        writes.submit(partial(pick, store, path, clash, choice))
    return True
