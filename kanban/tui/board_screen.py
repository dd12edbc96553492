"""One open board: it joins the files, the plugins and the widgets, and is the plugins' `Host`."""

from collections.abc import Sequence
from functools import cached_property, partial
from inspect import isawaitable

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static
from textual.worker import Worker

from kanban.cards import Card
from kanban.i18n import _
from kanban.store import Store
from kanban.text import printable
from kanban.tui import themes
from kanban.tui.bars import KeyBar, TitleBar
from kanban.tui.board_view import BoardView
from kanban.tui.card_actions import CardActions
from kanban.tui.commands import Command
from kanban.tui.dialogs import Menu
from kanban.tui.editor import CardEditor
from kanban.tui.extensions import Extensions
from kanban.tui.feed import Feed, Reading
from kanban.tui.help import Help
from kanban.tui.palette import palette
from kanban.tui.refusals import refusals_shown


class BoardScreen(Screen[None]):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._feed = Feed(store, self.post_message)
        self._extensions = Extensions(self)
        self.view = BoardView(self._feed.snapshot, self._extensions.badges)
        self._actions = CardActions(store, self.view, self.reload)
        self._title_bar = TitleBar()
        self._error = Static(id="board-error")
        self._key_bar = KeyBar()
        self._keyed: dict[str, Command] = {}
        self._loader: Worker[None] | None = None

    @property
    def cards(self) -> Sequence[Card]:
        return self._feed.snapshot.cards

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self._error
        yield self.view
        yield self._key_bar

    def on_mount(self) -> None:
        self.redraw()
        self.call_after_refresh(self._start)

    def on_unmount(self) -> None:
        self._feed.watcher.stop()
        self._extensions.close()

    def _start(self) -> None:
        self._feed.watcher.start()
        self._plugins_loading()

    def _plugins_loading(self) -> Worker[None]:
        if self._loader is None:
            self._loader = self.run_worker(self._load_plugins())
        return self._loader

    async def _load_plugins(self) -> None:
        await self._extensions.load()
        self.redraw()

    def reload(self) -> None:
        """Read the files now, so that the next key acts on what this one wrote."""
        self.on_reading(self._feed.read())

    def on_reading(self, reading: Reading) -> None:
        if self._feed.accept(reading):
            self.redraw()

    def redraw(self) -> None:
        if not self.view.is_attached:
            return
        with refusals_shown(self.app):
            snapshot = self._extensions.overlaid(self._feed.snapshot)
            self.view.show(snapshot)
            self._title_bar.show(snapshot, self._extensions.status())
            self._show_error()
            self._bind_commands()
            for screen in self.app.screen_stack:
                if isinstance(screen, CardEditor) and (card := snapshot.by_id.get(screen.card.id)):
                    screen.progress.table = card.progress

    def _show_error(self) -> None:
        self._error.display = bool(self._feed.error)
        if self._feed.error:
            note = _("This is the board as it was last read.")
            self._error.update(Content(f"✗ {printable(self._feed.error)} {note}"))

    def commands(self) -> list[Command]:
        own = self._own_commands
        taken = {key for command in own for key in command.keys}
        added = [
            Command(each.title, each.run, (each.key,), each.title)
            if each.key and each.key not in taken
            else Command(each.title, each.run)
            for each in self._extensions.commands()
        ]
        return [*own[:3], *added, *own[3:]]

    @cached_property
    def _own_commands(self) -> list[Command]:
        view, actions = self.view, self._actions
        return [
            Command(_("New card"), actions.create, ("n",), _("New")),
            Command(_("Open the card"), actions.open, ("enter",), _("Open")),
            Command(_("Column menu"), self._open_menu, ("m",), _("Menu")),
            Command(_("Move the card left"), partial(actions.move_sideways, -1), ("H", "shift+left")),
            Command(_("Move the card right"), partial(actions.move_sideways, 1), ("L", "shift+right"), _("Move on")),
            Command(_("Move the card up"), partial(actions.move_along, -1), ("K", "shift+up")),
            Command(_("Move the card down"), partial(actions.move_along, 1), ("J", "shift+down")),
            Command(_("Previous column"), partial(view.step, columns=-1), ("h", "left")),
            Command(_("Next column"), partial(view.step, columns=1), ("l", "right")),
            Command(_("Previous card"), partial(view.step, cards=-1), ("k", "up")),
            Command(_("Next card"), partial(view.step, cards=1), ("j", "down")),
            Command(_("Previous page"), partial(view.turn_page, -1), ("pageup",)),
            Command(_("Next page"), partial(view.turn_page, 1), ("pagedown",)),
            Command(_("First card"), lambda: view.go_to(view.column, 0), ("g", "home")),
            Command(_("Last card"), lambda: view.go_to(view.column, len(view.lane.cards)), ("G", "end")),
            Command(_("Light or dark theme"), lambda: themes.toggle(self.app), ("t",)),
            Command(_("Commands"), self._open_palette, ("ctrl+p",), _("Commands")),
            Command(_("Quit"), self.app.exit, ("q",), _("Quit")),
            Command(_("Help"), lambda: self.app.push_screen(Help(self.commands())), ("question_mark",), _("Help")),
        ]

    def _bind_commands(self) -> None:
        commands = self.commands()
        self._key_bar.commands = [command for command in commands if command.hint]
        self._keyed = {key: command for command in commands for key in command.keys}
        for key in self._keyed.keys() - self._bindings.key_to_bindings.keys():
            # With priority a key is dealt with before the next is routed, so typing ahead reaches the dialog it opens.
            self._bindings.bind(key, f"press({key!r})", show=False, priority=True)

    async def action_press(self, key: str) -> None:
        if command := self._keyed.get(key):
            await self._run(command)

    async def _run(self, command: Command) -> None:
        with refusals_shown(self.app):
            if isawaitable(outcome := command.run()):
                await outcome

    async def _open_palette(self) -> None:
        await self.app.push_screen(palette(self.commands(), self._run))

    async def _open_menu(self) -> None:
        await self._plugins_loading().wait()  # Or a quick hand would get another first entry.
        lane = self.view.lane
        actions = self._extensions.column_actions()
        entries = [(action.title, action.gloss) for action in actions] + [(_("New card"), "")]

        async def chosen(index: int | None) -> None:
            with refusals_shown(self.app):
                if index == len(actions):
                    await self._actions.create()
                elif index is not None:
                    actions[index].run(lane.column, list(lane.cards))

        await self.app.push_screen(Menu(lane.column.title, entries), chosen)

    async def on_board_view_card_opened(self) -> None:
        await self.action_press("enter")

    async def on_board_view_menu_opened(self) -> None:
        await self.action_press("m")

    async def on_key_bar_chosen(self, event: KeyBar.Chosen) -> None:
        await self._run(event.command)
