"""`pupitre log` on a page: for the card under the cursor, else for the board."""

import asyncio
from typing import Any

from textual.app import App

from kanban.model.cards import Card
from kanban.model.text import one_line
from kanban.storage.public import Store
from orchestrator.base.i18n import _
from orchestrator.service.card_log import card_log
from orchestrator.tui.widgets.page import Paragraph, say, sections
from orchestrator.tui.widgets.page_screen import PageScreen

_MOST_CHANGES = 200


async def show_history(app: App[Any], store: Store, card: Card | None) -> None:
    changes = await asyncio.to_thread(card_log, store, card.id if card else None, _MOST_CHANGES)
    lines = [
        Paragraph(
            (
                (f"{one_line(each.author)}  ", "label"),
                (one_line(each.message if card else f"{each.title} · {each.message}"), "plain"),
            ),
            (f"{each.at:%Y-%m-%d %H:%M}  ", "muted"),
        )
        for each in reversed(changes)
    ]
    heading = " · ".join([_("History"), one_line(card.title if card else store.name)])
    await app.push_screen(PageScreen(sections([say(heading, "strong")], lines, [say(_("esc closes"), "muted")])))
