"""The inbox: one list of all that waits, where enter deals with an entry."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from kanban.model.text import one_line
from kanban.tui.toolkit.dialogs import Cancellable
from orchestrator.base.i18n import _
from orchestrator.mission.reasons import Code
from orchestrator.service.handle import Handle
from orchestrator.tui.actions.landing import Lander
from orchestrator.views.inbox import Item, kind_name

_TONES = {"failure": "$text-error", "result": "$text-success", "plan": "$text-primary"}


class InboxDialog(Cancellable[tuple[Item, bool]]):
    """It answers with an item, and whether to act on it rather than open its mission."""

    DEFAULT_CSS = """
    InboxDialog .dialog { width: 100; }
    InboxDialog OptionList, InboxDialog OptionList:focus {
        height: auto;
        max-height: 70vh;
        background: transparent;
        background-tint: transparent;
        scrollbar-size-vertical: 1;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """
    BINDINGS = [
        Binding("j", "step(1)", show=False),
        Binding("k", "step(-1)", show=False),
        Binding("o", "open", show=False),
    ]

    def __init__(self, items: Sequence[Item]) -> None:
        super().__init__()
        self._items: Sequence[Item] = ()
        self._options = OptionList(compact=True)
        self._hint = Static(classes="hint")
        self.show(items)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Content(_("Inbox")), classes="heading")
            yield self._options
            yield self._hint

    def on_mount(self) -> None:
        self.set_focus(self._options)

    def show(self, items: Sequence[Item]) -> None:
        """News goes to the end, and the cursor stays on its item, so that enter never meets another."""
        current = self._current
        self._items = [item for item in self._items if item in items] + [i for i in items if i not in self._items]
        self._options.set_options(map(_entry, self._items))
        self._options.highlighted = self._items.index(current) if current in self._items else 0
        self._show_hint()

    @property
    def _current(self) -> Item | None:
        index = self._options.highlighted
        return self._items[index] if index is not None and self._items else None

    def _show_hint(self) -> None:
        item = self._current
        hint = _("enter {action} · o open the mission · esc close") if item else _("Nothing waits for you.")
        self._hint.update(Content(hint.format(action=_verb(item) if item else "")))

    def on_option_list_option_highlighted(self) -> None:
        self._show_hint()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.answer((self._items[event.option_index], True))

    def action_open(self) -> None:
        if self._current:
            self.answer((self._current, False))

    def action_step(self, step: int) -> None:
        (self._options.action_cursor_down if step > 0 else self._options.action_cursor_up)()


def _entry(item: Item) -> Content:
    kind = (f" {kind_name(item.kind)}  ", f"bold {_TONES.get(item.kind, '$text-warning')}")
    return Content.assemble(kind, one_line(item.title), (f"\n   {one_line(item.message)[:200]}", "dim"))


def _verb(item: Item) -> str:
    return {
        "question": _("answer"),
        "approval": _("decide"),
        "held": _("decide"),
        "failure": _("try again"),
        "paused": _("resume"),
        "consent": _("decide"),
        "plan": _("read the plan"),
        "result": _("land") if item.command.startswith("pupitre land") else _("read"),
    }[item.kind]


async def act_on(app: App[Any], item: Item, handle: Handle, open_mission: Callable[[], None]) -> None:
    mission, steer = handle.mission, Lander(app, handle, open_mission)
    task = mission.tasks[item.task] if item.task else None
    if task and task.question:
        await steer.answer(task)
    elif task and (task.attempt.approval or task.held_findings):
        await steer.answer_for(task)
    elif task and item.kind == "failure":
        await (steer.write(task) if task.status == "paused" else steer.try_again(task))
    elif item.kind == "paused" and mission.launch:
        await (steer.stop() if mission.reason and mission.reason.code == Code.RUNNER_SILENT else steer.resume())
    elif item.kind == "result" and mission.has_result:
        await steer.land()
    else:
        open_mission()
