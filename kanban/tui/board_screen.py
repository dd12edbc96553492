"""One open board: it joins the files, the plugins and the widgets, and is the plugins' `Host`."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static
from textual.worker import Worker

from kanban.i18n import _
from kanban.model.cards import Card, in_conflict
from kanban.model.clashes import clashes_of
from kanban.model.text import printable
from kanban.storage import checkout
from kanban.storage.store import Store
from kanban.tui import themes
from kanban.tui.actions import keymap
from kanban.tui.actions.card_actions import CardActions
from kanban.tui.actions.column_actions import ColumnActions
from kanban.tui.actions.field_actions import FieldActions
from kanban.tui.actions.view_actions import ViewActions
from kanban.tui.board.filter_bar import FilterBar
from kanban.tui.board.mouse import MouseView
from kanban.tui.board.reading_pane import ReadingPane
from kanban.tui.extensions import Extensions
from kanban.tui.sync.snapshot_feed import Feed, Reading
from kanban.tui.sync.writes import Writes
from kanban.tui.toolkit.bars import TitleBar
from kanban.tui.toolkit.commands import Command
from kanban.tui.toolkit.dialogs import toast
from kanban.tui.toolkit.error_toasts import errors_shown
from kanban.tui.toolkit.keyed_screen import KeyedScreen
from kanban.tui.toolkit.questions import attempt

# After a drawing, the next waits this many times what it took, so that few keys meet one, or the frame that follows it.
_REST, _LONGEST_REST_SECONDS = 25, 0.4
_BRANCH_SECONDS = 2
_WIDE = 110  # From this width the reading pane is beside the columns.


class BoardScreen(KeyedScreen):
    # Keys belong to the screen. A focused board would be restyled and drawn again around each use of the filter.
    AUTO_FOCUS = ""

    class SwitchAsked(Message):
        """The user wants another board."""

    def __init__(self, store: Store, report_unseen: Callable[[str], None]) -> None:
        super().__init__()
        self.store = store
        self._report_unseen = report_unseen
        self._feed = Feed(store, self.post_message)
        self.writes = Writes(self._feed, self._draw, self._refuse, self.call_after_refresh)
        self._extensions = Extensions(self)
        self.view = MouseView(self._feed.snapshot, self._extensions.badges, store.user_name)
        self._card_actions = CardActions(store, self.view, self.writes, self._reload)
        self._column_actions = ColumnActions(store, self.view, self.writes)
        self._title_bar = TitleBar()
        self._error = Static(id="board-error")
        self._filter = FilterBar(self.view)
        self._pane = ReadingPane(store, self.view)
        self._branch = checkout.branch(store.root)
        self._loader: Worker[None] | None = None
        self._behind = self._resting = False

    @property
    def cards(self) -> Sequence[Card]:
        return self._feed.snapshot.cards

    @property
    def card(self) -> Card | None:
        return self.view.card

    @property
    def chosen(self) -> Sequence[Card]:
        ids = self.view.selected or {self.view.card.id if self.view.card else ""}
        return [card for card in self.cards if card.id in ids]

    @property
    def is_current(self) -> bool:
        """Textual says so even under an opaque screen, and would draw the whole of that at each change here."""
        return super().is_current and (self.is_active or self.app.screen.styles.background.a < 1)

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._error
        yield Horizontal(self.view, self._pane, id="middle")
        yield self._filter
        yield self.hints

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < _WIDE, "narrow")

    def on_screen_resume(self) -> None:
        self._catch_up()

    def on_mount(self) -> None:
        self._draw()
        self.watch(self, "focused", self._bind_commands, init=False)
        self.call_after_refresh(self._start)

    async def on_unmount(self) -> None:
        await self.writes.settled()
        self.writes.close()
        self._feed.stop()
        self._extensions.close()

    def _start(self) -> None:
        self._feed.start()
        self._plugins_loading()
        self.set_interval(_BRANCH_SECONDS, self._read_branch)

    def _read_branch(self) -> None:
        if (branch := checkout.branch(self.store.root)) != self._branch:
            self._branch = branch
            self._show_bars()

    def _plugins_loading(self) -> Worker[None]:
        if self._loader is None:
            self._loader = self.run_worker(self._load_plugins())
        return self._loader

    async def prepare_for(self, key: str) -> None:
        """Before an unknown key is handled, wait for the plugins to load: it may be one of theirs."""
        if self.is_active and self.focused is None and not self.offers(key):
            await self._plugins_loading().wait()

    async def _load_plugins(self) -> None:
        await self._extensions.load()
        self._extensions.forget_overlays()
        self._draw()

    async def _reload(self, card_id: str) -> None:
        """Read a card now, so that the next key acts on what this one wrote."""
        self.on_reading(await asyncio.to_thread(self._feed.read, [self.store.path(card_id)]))
        self._catch_up()

    def _refuse(self, message: str) -> None:
        if self.app.return_code is None and self.view.is_attached:
            toast(self.app, message, "error")
        else:
            self._report_unseen(message)

    def on_reading(self, reading: Reading) -> None:
        if self._feed.accept(reading) and self.writes.snapshot is self._feed.snapshot:
            self._draw_changes()

    def redraw(self) -> None:
        self._extensions.forget_overlays()
        self._draw_changes()

    def _draw_changes(self) -> None:
        """Redraw after a change in the files or a plugin, pausing after each drawing so that keys are read."""
        self._behind, editor = True, self._card_actions.editor
        if not self._resting and self.view.is_attached and (self.is_current or (editor and editor.is_attached)):
            self._resting, started = True, time.thread_time()
            self._draw()
            self.set_timer(min(_REST * (time.thread_time() - started) + 0.001, _LONGEST_REST_SECONDS), self._rested)

    def _rested(self) -> None:
        self._resting = False
        if self._behind:
            self._draw_changes()

    def _catch_up(self) -> None:
        if self._behind:
            self._draw()

    def _draw(self) -> None:
        self._behind = False
        if not self.view.is_attached:
            return
        with errors_shown(self.app):
            snapshot = self._extensions.overlaid(self.writes.snapshot)
            self.view.show(snapshot)
            self._show_bars()
            self._show_error()
            self._pane.follow_cursor()
            editor = self._card_actions.editor
            if editor and editor.is_attached and (card := snapshot.by_id.get(editor.card.id)):
                editor.progress.table = card.progress

    def _show_bars(self) -> None:
        view = self.view
        self._title_bar.show(view.snapshot, self._extensions.status(), len(view.selected), self._branch)
        self._filter.show_count()
        self._bind_commands()

    def _show_error(self) -> None:
        clashes = ", ".join(clash.key for clash in self._feed.snapshot.board.clashes)
        self._error.display = bool(self._feed.error or clashes)
        if self._feed.error:
            note = _("This is the board as it was last read.")
            self._error.update(Content(f"✗ {printable(self._feed.error)} {note}"))
        elif clashes:
            note = _("board.toml has a clash on {keys}. Press = to pick.").format(keys=printable(clashes))
            self._error.update(Content(f"≠ {note}"))

    def commands(self) -> list[Command]:
        own = self._own_commands
        taken = {key for command in own for key in command.keys}
        added = [
            Command(each.title, each.run, (each.key,), each.title if each.hint is None else each.hint)
            if each.key and each.key not in taken
            else Command(each.title, each.run)
            for each in self._extensions.commands()
        ]
        return [*own[:5], *added, *own[5:]]

    @cached_property
    def _own_commands(self) -> list[Command]:
        return [
            Command(_("New card"), self._card_actions.create, ("n",), _("New")),
            Command(_("Open the card"), self._open_card, ("enter",), _("Open")),
            Command(_("Column menu"), self._open_menu, ("m",), _("Menu")),
            Command(_("Filter the cards"), self._open_filter, ("slash",), _("Filter")),
            Command(_("Reading pane"), self._toggle_pane, ("p",), _("Read")),
            Command(_("Close the pane, then clear the selection, then the filter"), self._clear, ("escape",)),
            *keymap.editing(self._card_actions, self.view),
            *keymap.triage(FieldActions(self.store, self.view, self.writes)),
            *keymap.looking(ViewActions(self.store, self.view, self._filter, self.writes), self.view, self._pane),
            *keymap.navigation(self.view),
            *keymap.arranging(self._column_actions),
            Command(_("Settle the clashes of a merge…"), self._settle_clashes, ("equals_sign",)),
            Command(_("Groups"), self._open_groups, ("ctrl+g",)),
            Command(_("Boards"), lambda: self.post_message(self.SwitchAsked()), ("b",), _("Boards")),
            Command(_("Import from another tool…"), self._start_import),
            Command(_("Light or dark theme"), lambda: themes.toggle(self.app), ("t",)),
            Command(_("Commands"), self._open_palette, ("ctrl+p",), _("Commands")),
            Command(_("Quit"), self._quit, ("q",), _("Quit")),
            Command(_("Help"), self._open_help, ("question_mark",), _("Help")),
        ]

    def _bind_commands(self) -> None:
        self.offer(self._live_commands())

    def _live_commands(self) -> list[Command]:
        if self.focused is self._filter.input:
            return [
                Command("", self._filter.keep, ("enter", "down", "up"), _("Keep the filter")),
                Command("", self._filter.clear, ("escape",), _("Clear")),
            ]
        if self._pane.display:
            reading = [
                Command("", self._clear, ("escape",), _("Close")),
                Command("", partial(self._pane.turn_page, 1), ("ctrl+d",), _("Scroll")),
                Command("", self._pane.choose_link, ("f",), _("Go to")),
            ]
            return [*reading, *self.commands()]
        if self.view.selected or self._filter.display:
            hint = _("Unselect") if self.view.selected else _("Clear")
            return [Command("", self._clear, ("escape",), hint), *self.commands()]
        return self.commands()

    async def _quit(self) -> None:
        """A change refused on the way out keeps the board open, with the reason."""
        refusals = self.writes.refusals
        await self.writes.settled()
        if self.writes.refusals == refusals:
            self.app.exit()

    async def _open_card(self) -> None:
        """What a merge left in the card comes first."""
        card = self.view.card
        if card and in_conflict(card):
            await self._plugins_loading().wait()
            if self._extensions.mend_conflicts():
                return
        if card and clashes_of(card):
            self.run_worker(attempt(self.app, partial(self._settle_or_open, card)))
        else:
            await self._card_actions.open()

    async def _settle_or_open(self, card: Card) -> None:
        from kanban.tui.actions.clash_actions import settle_card

        if not await settle_card(self.store, self.view, self.writes, card.id):
            await self._card_actions.open()

    def _settle_clashes(self) -> None:
        from kanban.tui.actions.clash_actions import settle_all

        self.run_worker(attempt(self.app, partial(settle_all, self.store, self.view, self.writes)))

    def _start_import(self) -> None:
        from kanban.tui.actions.importing import import_into

        self.run_worker(import_into(self.app, self.store))

    def _toggle_pane(self) -> None:
        self._pane.toggle()
        self._bind_commands()

    def _open_filter(self) -> None:
        self._filter.open()
        self._show_bars()

    def on_filter_bar_changed(self) -> None:
        self._show_bars()

    async def _clear(self) -> None:
        if self.view.let_go():
            return
        if self._pane.display:
            self._toggle_pane()
        elif self.view.selected:
            self.view.select(set())
        elif self._filter.display:
            await self._filter.clear()

    async def _open_help(self) -> None:
        from kanban.tui.help import Help

        await self.app.push_screen(Help(self.commands()))

    async def _open_palette(self) -> None:
        from kanban.tui.palette import palette

        await self.app.push_screen(palette(self.commands(), self.run_command))

    async def _open_groups(self) -> None:
        from kanban.tui.actions.group_actions import GroupActions

        await GroupActions(self.store, self.app, self.writes).open()

    async def _open_menu(self) -> None:
        await self._plugins_loading().wait()  # Or a quick hand would get another first entry.
        await self.writes.settled()  # Plugins work from the files.
        await self._column_actions.open_menu(self._extensions.column_actions(), self._card_actions.create)

    async def on_mouse_view_card_opened(self) -> None:
        await attempt(self.app, self._open_card)

    async def on_mouse_view_menu_opened(self) -> None:
        await attempt(self.app, self._open_menu)

    def on_board_view_cursor_moved(self) -> None:
        self._pane.follow_cursor()

    def on_board_view_selection_changed(self) -> None:
        self._show_bars()

    def on_mouse_view_dropped(self, event: MouseView.Dropped) -> None:
        with errors_shown(self.app):
            self._card_actions.move(event.cards, event.column, event.before)
