"""One mission, from its planning to its end. Only the green light changes anything."""

import asyncio
from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Button, Static

from kanban.text import one_line
from kanban.tui.bars import KeyBar
from kanban.tui.commands import Command
from kanban.tui.dialogs import toast
from kanban.tui.refusals import refusals_shown
from orchestrator.config import load_config
from orchestrator.display import progress, words
from orchestrator.i18n import _
from orchestrator.mission.state import Mission
from orchestrator.runner.client import send
from orchestrator.runner.folder import MissionFolder
from orchestrator.runner.output import OutputReader, joined
from orchestrator.runtimes.protocol import Output
from orchestrator.tui.notice import NoticeBar
from orchestrator.tui.page import Page, sections
from orchestrator.tui.sheets import Sheet, plan_sheet, planning_sheet, progress_sheet

LAUNCH_KEY = "y"
_WIDE = 130
_STREAM_SECONDS = 0.1


class MissionScreen(Screen[None]):
    CSS_PATH = "mission.tcss"
    AUTO_FOCUS = "#main"
    BINDINGS = [Binding("escape", "leave", show=False), Binding(LAUNCH_KEY, "launch", show=False)]

    def __init__(self, folder: MissionFolder, mission: Mission) -> None:
        super().__init__()
        self.folder = folder
        self._mission = mission
        self._changed = asyncio.Event()
        self._reader: OutputReader | None = None
        self._output: list[Output] = []
        self._drawn: Mission | None = None
        self._launching = False
        self._gone = False
        self._headline = Static(id="headline")
        self._notice = NoticeBar()
        self._main = Page(id="main")
        self._aside = Page(id="aside")
        self._footing = Static(id="footing")
        self._button = Button(Content(f"{words.LAUNCH_ACTION} ({LAUNCH_KEY})"), "primary", id="launch", compact=True)
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self._notice
        yield Horizontal(self._main, self._aside, id="pages")
        yield Horizontal(self._footing, self._button, id="foot")
        yield self._keys

    def on_mount(self) -> None:
        self._button.display = self._aside.display = False
        self.run_worker(self._keep_drawn())

    def on_resize(self) -> None:
        self._changed.set()

    def on_screen_resume(self) -> None:
        if self._gone:
            self.action_leave()

    def show(self, mission: Mission | None) -> None:
        """None once the mission is no more."""
        if mission is None:
            self._gone = True
            self.action_leave()
        else:
            self._mission = mission
            self._changed.set()

    async def _keep_drawn(self) -> None:
        """Changes that come during a drawing make one more, however many they are."""
        while True:
            self._changed.clear()
            mission = self._mission
            with refusals_shown(self.app):
                self._draw(mission, await asyncio.to_thread(self._sheet, mission))
            streaming = not mission.tasks and not mission.parked
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _STREAM_SECONDS if streaming else None)

    def _sheet(self, mission: Mission) -> Sheet:
        if mission.launch or mission.ended:
            return progress_sheet(mission)
        if mission.tasks:
            return plan_sheet(mission, load_config())
        self._reader = self._reader or OutputReader(self.folder.output(None))
        self._output = joined([*self._output, *self._reader.read()])
        return planning_sheet(mission, self._output)

    def _draw(self, mission: Mission, sheet: Sheet) -> None:
        self._headline.update(Content(one_line(progress.headline(mission))))
        self._notice.show(mission.brief.notice)
        self._aside.display = beside = bool(sheet.aside) and self.size.width >= _WIDE
        self._aside.show(sheet.aside if beside else [])
        self._main.show(sheet.main if beside else sections(sheet.main, sheet.aside), follow=not mission.tasks)
        if self._drawn and (self._drawn.revision, self._drawn.ended) != (mission.revision, mission.ended):
            self._main.scroll_home(animate=False)
        self._footing.update(Content(one_line(_("Launching…") if self._launching else sheet.footing)))
        self._button.display = proposed = mission.phase == "proposed"
        launch, terms = _("Launch the mission"), _("Terms")
        self._keys.commands = [
            *([Command(launch, self.action_launch, (LAUNCH_KEY,), launch)] if proposed else []),
            Command(_("Scroll"), self._main.action_page_down, ("down",), _("Scroll")),
            *([Command(_("Other pane"), self.focus_next, ("tab",), _("Other pane"))] if beside else []),
            *([Command(terms, self._main.action_scroll_end, ("end",), terms)] if proposed and not beside else []),
            Command(_("Back to the board"), self.action_leave, ("escape",), _("Back")),
        ]
        self._drawn = mission

    def on_key_bar_chosen(self, event: KeyBar.Chosen) -> None:
        event.command.run()

    def on_button_pressed(self) -> None:
        self.action_launch()

    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_launch(self) -> None:
        """The green light is for the plan that is drawn, even if the journal already has a later one."""
        if self._drawn and self._drawn.phase == "proposed" and not self._launching:
            self._launching = self._button.disabled = True
            self._changed.set()
            # The app's worker, so that a refusal is still shown to a user who has left the screen.
            self.app.run_worker(self._launch(self._drawn))

    async def _launch(self, mission: Mission) -> None:
        app = self.app
        with refusals_shown(app):
            await asyncio.to_thread(send, self.folder, "launch", revision=mission.revision)
            toast(app, _("Launched on {branch}. Press o to follow it.").format(branch=mission.branch))
            self.action_leave()
        self._launching = self._button.disabled = False
        self._changed.set()
