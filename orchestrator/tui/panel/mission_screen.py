"""One mission, from its planning to its end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from kanban.model.text import one_line
from kanban.tui.toolkit.bars import KeyBar
from kanban.tui.toolkit.commands import Command, key_label
from kanban.tui.toolkit.dialogs import Menu
from kanban.tui.toolkit.error_toasts import errors_shown
from orchestrator.base.i18n import _
from orchestrator.base.timeouts import happens
from orchestrator.mission.actions import Action, available
from orchestrator.mission.state import Mission, Task
from orchestrator.service.handle import Handle
from orchestrator.service.live.pace import rest_after
from orchestrator.tui.panel.drafting import Drafter
from orchestrator.tui.panel.launch_button import LAUNCH_KEY, LaunchButton
from orchestrator.tui.panel.menu import Actions
from orchestrator.tui.panel.panes import SHEETS, WIDE, Panes, tab_titles
from orchestrator.tui.panel.sheets import Sheet
from orchestrator.tui.widgets.notice import NoticeBar
from orchestrator.tui.widgets.page import say, sections
from orchestrator.tui.widgets.selection import selected_task
from orchestrator.tui.widgets.tabs import TabBar
from orchestrator.views import progress
from orchestrator.views.progress import awaits_answer


class MissionScreen(Screen[None]):
    CSS_PATH = "../widgets/mission.tcss"
    AUTO_FOCUS = ""
    # With priority, so that the keys typed right behind it already go to the chat.
    BINDINGS = [Binding("c", "chat", show=False, priority=True)]

    def __init__(self, handle: Handle, plan_again: Callable[[Mission], None]) -> None:
        super().__init__()
        self.handle = handle
        self._drawn = handle.mission
        self._allowed = available(handle.mission)
        self._plan_again = plan_again
        self._changed = asyncio.Event()
        self._asked = asyncio.Event()  # For a tab that has no sheet yet, which does not wait.
        self._tab = next(iter(tab_titles(handle.mission)))
        self._sheet_tab = "overview"
        self._drawn_tab = ""
        self._sheets: dict[str, Sheet] = {}  # Of `_drawn`, for each tab that was opened: going back to one is instant.
        self._actions: dict[str | None, list[Command]] = {}  # Of `_drawn`, by task.
        self._drafter = Drafter(handle)
        self._gone = self._questioned = False
        self._headline = Static(id="headline")
        self._notice = NoticeBar()
        self._tabs = TabBar()
        self.panes = Panes(handle)
        self._footing = Static(id="footing")
        self._button = LaunchButton(handle, self._changed.set, self._leave_unless_typing)
        self._keys = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self._notice
        yield self._tabs
        yield self.panes
        yield Horizontal(self._footing, self._button, id="foot")
        yield self._keys

    def on_mount(self) -> None:
        self._open(self._tab, typing=False)
        self.run_worker(self._keep_drawn())

    def on_resize(self) -> None:
        self._changed.set()

    def on_screen_resume(self) -> None:
        if self._gone:
            self._leave()

    def show(self, handle: Handle | None) -> None:
        """None once the mission is no more."""
        if handle is None:
            self._gone = True
            self._leave()
        elif handle.mission is not self.handle.mission or handle.mission.ended:  # A landing changes only git.
            self.handle = handle
            self._changed.set()

    @property
    def _typing(self) -> bool:
        return self.focused is self.panes.chat.entry

    @property
    def _selected(self) -> Task | None:
        return selected_task(self._drawn, self.panes.main.selected)

    async def _keep_drawn(self) -> None:
        """Changes that come during a drawing, or the rest after it, make one more, however many they are."""
        while True:
            self._changed.clear()
            self._asked.clear()
            mission, tabs, started = self.handle.mission, {*self._sheets, self._sheet_tab}, time.monotonic()
            with errors_shown(self.app):
                sheets = await asyncio.to_thread(self._drafter.sheets, mission, tabs, self.app.size.width)
                if not self.panes.is_attached:  # The screen was closed meanwhile.
                    return
                self._take(mission, sheets)
            if mission.phase == "running":
                await happens(self._asked, rest_after(time.monotonic() - started))
            await self._changed.wait()

    def _take(self, mission: Mission, sheets: dict[str, Sheet]) -> None:
        before, self._drawn, self._sheets = self._drawn, mission, sheets
        self._allowed, self._actions = available(mission), {}
        if (before.summary, before.ended) != (mission.summary, mission.ended):
            self.panes.main.start_over()
        if mission.tasks and self._button.first_revision is None:
            self._button.first_revision = mission.revision
        self._button.get_ready_for(mission)
        if awaits_answer(mission) and not self._questioned:
            self._questioned = True
            self._open("chat")
        elif mission.tasks and not before.tasks and not self._typing:
            self._open("overview")
        self._headline.update(Content(one_line(progress.headline(mission))), layout=False)
        self._notice.show(mission.brief.notice)
        self._draw()
        self.panes.chat.show(mission)

    def _draw(self) -> None:
        """A tab that has no sheet yet leaves the last one in sight."""
        mission, panes = self._drawn, self.panes
        if self._sheet_tab in self._sheets and self._sheet_tab != self._drawn_tab:
            self._drawn_tab = self._sheet_tab
            panes.main.start_over()
        self._arrange()
        if (sheet := self._sheets.get(self._drawn_tab)) is None:
            return
        if sheet.aside:
            panes.aside.show(sheet.aside)
        matter = sections(sheet.main, sheet.aside) if sheet.aside and not panes.aside.display else sheet.main
        panes.main.show(matter, follow=self._drawn_tab == "log")
        footing = _("Launching…") if self._button.disabled else sheet.footing
        if mission.phase == "proposed" and not panes.main.display:
            footing = _("Revision {revision} of the plan is ready: esc shows it.").format(revision=mission.revision)
        if (content := Content(one_line(footing))) != self._footing.content:
            self._footing.update(content)

    def _arrange(self) -> None:
        self.panes.set_out(self._drawn, self._tab, wide=self.app.size.width >= WIDE)
        self._tabs.titles, self._tabs.active = tab_titles(self._drawn), self._tab
        self._button.display = self._plan_in_sight
        self._follow_selection()

    @property
    def _plan_in_sight(self) -> bool:
        waiting = Action.LAUNCH in self._allowed
        return waiting and self._drawn_tab == "overview" and self.panes.main.display

    def _follow_selection(self) -> None:
        task, output = self._selected, self.panes.output
        if task and task.agent:
            output.follow(self.handle.folder.output(task))
        else:
            output.follow(None, [say(_("Select a task that has started, to see its agent's output."), "muted")])
        title = Content(one_line(f"{task.agent} · {task.spec.title}" if task and task.agent else _("Output")))
        if title.markup != output.border_title:
            output.border_title = title
        shown = [command for command in self._commands() if command.hint]
        if [(each.keys, each.hint) for each in shown] != [(each.keys, each.hint) for each in self._keys.commands]:
            self._keys.commands = shown

    def _open(self, tab: str, *, typing: bool = True) -> None:
        self._tab = tab
        if tab in SHEETS:
            self._sheet_tab = tab
        self._draw()
        self.set_focus(self.panes.chat.entry if tab == "chat" and typing else self.panes.page_of(tab))
        if self._sheet_tab not in self._sheets:
            self._asked.set()
            self._changed.set()

    def _commands(self) -> list[Command]:
        back = Command(_("Back"), self._back, ("escape",), _("Back"))
        if self._typing:
            return [Command(_("Send"), self._submit, ("enter",), _("Send")), back]
        launch = Command(_("Launch the mission"), self._green_light, (LAUNCH_KEY,), _("Launch"))
        chat = Command(_("Talk to the orchestrator"), self.action_chat, ("c",), _("Chat"))
        terms = Command(_("Terms"), self.panes.main.action_scroll_end, ("end",), _("Terms"))
        return [
            *[launch] * self._plan_in_sight,
            *[terms] * (self._plan_in_sight and not self.panes.aside.display),
            Command(_("Menu"), self._menu, ("m", "question_mark"), _("Menu")),
            *[chat] * (Action.CHAT in self._allowed),
            *self._actions_on(self._selected if self._drawn_tab != "log" else None),
            back,
        ]

    def _actions_on(self, task: Task | None) -> list[Command]:
        if (key := task.id if task else None) not in self._actions:
            actions = Actions(self.app, replace(self.handle, mission=self._drawn), self._leave_and_plan_again)
            self._actions[key] = actions.commands(task)
        return self._actions[key]

    def _submit(self) -> None:
        self.call_later(self.panes.chat.entry.action_submit)

    def _menu(self) -> None:
        commands = [each for each in self._commands() if each.keys[0] not in ("m", "escape", "end")]
        # Last, so that enter twice launches nothing.
        commands.sort(key=lambda each: each.keys[0] in (LAUNCH_KEY, "c"))
        task = self._selected
        menu = Menu(task.spec.title if task else self._drawn.name, [(c.title, key_label(c.keys[0])) for c in commands])

        def chosen(index: int | None) -> None:
            if index is not None:
                commands[index].run()

        self.app.push_screen(menu, chosen)

    def on_key(self, event: events.Key) -> None:
        if self._typing and event.key in ("up", "down", "pageup", "pagedown"):
            rows = (self.panes.chat.transcript.size.height if "page" in event.key else 1) * (
                -1 if "up" in event.key else 1
            )
            self.panes.chat.transcript.scroll_relative(y=rows, animate=False)
        elif self.is_active and (not self._typing or event.key == "escape"):
            keys: dict[str, Callable[[], object]] = {key: c.run for c in self._commands() for key in c.keys}
            keys |= {str(number): partial(self._open, tab) for number, tab in enumerate(self._tabs.titles, 1)}
            if self._selected:
                keys["enter"] = self._menu
            if event.key in keys:
                event.stop()
                keys[event.key]()

    def on_key_bar_chosen(self, event: KeyBar.Chosen) -> None:
        # The bar keeps its commands while their names hold, and they may be for a task that is no longer selected.
        for command in self._commands():
            if command.keys == event.command.keys:
                command.run()

    def on_tab_bar_chosen(self, event: TabBar.Chosen) -> None:
        self._open(event.tab)

    def on_selecting_page_moved(self) -> None:
        self._follow_selection()

    def on_descendant_focus(self) -> None:
        """The tab follows the focus, so that a narrower window never hides what is being typed."""
        if self.focused and self.panes.chat in self.focused.ancestors:
            self._tab = "chat"
        elif self.focused:
            self._tab = "output" if self.focused is self.panes.output else self._sheet_tab
        self._arrange()

    def on_button_pressed(self) -> None:
        self._green_light()

    def action_chat(self) -> None:
        if Action.CHAT in self._allowed:
            self._open("chat")

    def _back(self) -> None:
        if self._tab not in SHEETS and "overview" in self._tabs.titles:
            self._open("overview")
        else:
            self._leave()

    def _leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def _leave_and_plan_again(self) -> None:
        self._gone = True
        self._leave()
        self._plan_again(self._drawn)

    def _green_light(self) -> None:
        """For the plan that is drawn, even if the journal already has a later one."""
        if self._plan_in_sight:
            self._button.launch(self._drawn)

    def _leave_unless_typing(self) -> None:
        if not self._typing:
            self._leave()
