"""Import from the screen: ask for a path, then show what would be done before anything is written."""

import asyncio
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import ProgressBar, Static

from kanban.exchange.importing.importer import Importer
from kanban.exchange.importing.outcome import Outcome
from kanban.exchange.live_issues import live_issues
from kanban.exchange.parsing.dates import AmbiguousDate
from kanban.exchange.parsing.headers import NoTitle
from kanban.exchange.parsing.input import Input
from kanban.i18n import _
from kanban.model.text import printable
from kanban.storage.store import Store
from kanban.tui.toolkit.dialogs import Ask, Confirm, Dialog, Menu, toast
from kanban.tui.toolkit.error_toasts import errors_shown


class _Working(Dialog[None]):
    def __init__(self) -> None:
        super().__init__()
        self.bar = ProgressBar(show_eta=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Content(_("Importing")), classes="heading")
            yield self.bar


async def import_into(app: App[Any], store: Store) -> bool:
    """Run the import dialogs, from a Textual worker. False if the user cancels."""
    typed: str | None = ""
    hint = _("Backlog.md, Trello, GitHub, Jira, CSV, Obsidian, TODO.md…")
    while typed := await app.push_screen_wait(
        Ask(_("File or folder to import, or gh for GitHub's issues"), typed or "", hint)
    ):
        with errors_shown(app):
            # A terminal puts quotes around the path of a file that is dropped on it.
            name = typed.strip().strip("'\"")
            path = Path.home() / name[2:] if name.startswith("~/") else store.root / name
            reading = _read_issues(store) if name == "gh" and not path.is_file() else _read(app, path, store)
            if (importer := await reading) and await _agreed(app, importer):
                await _write(app, importer)
                return True
    return False


async def _read_issues(store: Store) -> Importer | None:
    return await asyncio.to_thread(lambda: Importer(live_issues(store), store, "github"))


async def _read(app: App[Any], path: Path, store: Store) -> Importer | None:
    """Read the source, asking what the command would be told by --map and --dates."""
    dates: str | None = None
    headers: list[tuple[str, str]] = []
    while True:
        try:
            return await asyncio.to_thread(Importer, Input(path, dates=dates, headers=headers), store)
        except NoTitle as unknown:
            menu = Menu(_("Which column holds the titles?"), [(name, "") for name in unknown.headers])
            if (index := await app.push_screen_wait(menu)) is None:
                return None
            headers = [("title", unknown.headers[index])]
        except AmbiguousDate as ambiguous:
            orders = [(_("Day first"), "31/12/2027"), (_("Month first"), "12/31/2027")]
            menu = Menu(_('How is "{date}" written?').format(date=ambiguous.cell), orders)
            if (index := await app.push_screen_wait(menu)) is None:
                return None
            dates = ("dmy", "mdy")[index]


class _Preview(Confirm):
    DEFAULT_CSS = "_Preview VerticalScroll { height: auto; max-height: 15; scrollbar-size-vertical: 1; }"
    BINDINGS = [Binding("up,k", "scroll_by(-1)", show=False), Binding("down,j", "scroll_by(1)", show=False)]

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(_("Nothing is written yet. The result would be:") + "\n" + outcome.closing_line(), _("Import"))
        self._details = VerticalScroll(Static(Content(printable("\n".join(outcome.details())))), can_focus=False)

    def details(self) -> ComposeResult:
        yield self._details

    def action_scroll_by(self, lines: int) -> None:
        self._details.scroll_relative(y=lines, animate=False)


async def _agreed(app: App[Any], importer: Importer) -> bool:
    return await app.push_screen_wait(_Preview(await asyncio.to_thread(importer.preview)))


async def _write(app: App[Any], importer: Importer) -> None:
    working, loop = _Working(), asyncio.get_running_loop()

    def advance(done: int, total: int) -> None:
        loop.call_soon_threadsafe(lambda: working.bar.update(total=total, progress=done))

    await app.push_screen(working)
    try:
        outcome = await asyncio.to_thread(importer.write, advance)
    finally:
        working.answer(None)
    toast(app, outcome.closing_line())
