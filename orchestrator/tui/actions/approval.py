"""Shows the user the whole of what waits for their answer: a command, or what the inspection holds."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from kanban.model.text import one_line, printable
from kanban.tui.toolkit.dialogs import Cancellable
from orchestrator.base.i18n import _


class ApprovalDialog(Cancellable[bool]):
    """None leaves it waiting. Enter answers nothing, since it may be the one that opened this."""

    DEFAULT_CSS = """
    ApprovalDialog .dialog { width: 100; }
    ApprovalDialog VerticalScroll { height: auto; max-height: 14; scrollbar-size-vertical: 1; background: $surface; }
    """
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = [
        Binding("y", "answer(True)", show=False),
        Binding("n", "answer(False)", show=False),
    ]

    def __init__(self, heading: str, matter: str, yes: str, no: str) -> None:
        super().__init__()
        self._heading, self._matter, self._yes, self._no = heading, matter, yes, no

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Content(one_line(self._heading)), classes="heading")
            yield VerticalScroll(Static(Content(printable(self._matter))))
            with Horizontal(classes="buttons"):
                yield Button(Content(self._yes), "primary", id="yes", compact=True)
                yield Button(Content(self._no), id="no", compact=True)
                yield Button(Content(_("Later (esc)")), id="later", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.answer(None if event.button.id == "later" else event.button.id == "yes")

    def action_answer(self, approved: bool) -> None:
        self.answer(approved)
