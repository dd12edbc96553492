"""Shows the whole of an agent's question, and takes the answer."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from kanban.model.text import one_line, printable
from kanban.tui.toolkit.dialogs import Cancellable
from orchestrator.base.i18n import _
from orchestrator.mission.state import Report
from orchestrator.views import words


class QuestionDialog(Cancellable[str]):
    DEFAULT_CSS = """
    QuestionDialog .dialog { width: 100; }
    QuestionDialog VerticalScroll { height: auto; max-height: 14; margin-bottom: 1; scrollbar-size-vertical: 1; }
    """
    AUTO_FOCUS = "Input"
    BINDINGS = [
        Binding("up", "scroll(-1)", show=False),
        Binding("down", "scroll(1)", show=False),
    ]

    def __init__(self, agent: str, report: Report) -> None:
        super().__init__()
        self._agent, self._report = agent, report

    def compose(self) -> ComposeResult:
        hint = _("A number, or your own answer") if self._report.options else _("Your answer")
        with Vertical(classes="dialog"):
            yield Static(Content(one_line(_("{agent} asks:").format(agent=self._agent))), classes="heading")
            yield VerticalScroll(Static(Content(printable(words.question(self._report)))))
            yield Input(placeholder=hint, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.answer(event.value.strip())

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)
