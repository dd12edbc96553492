"""Follow a mission from a terminal or a script, until its runner has nothing left to do."""

import select
import sys
import termios
import time
from collections.abc import Callable, Iterator

import click

from kanban.cli.context import tell
from kanban.errors import Refusal
from kanban.text import one_line, printable
from orchestrator.cli.printing import task_line
from orchestrator.display import progress
from orchestrator.i18n import _
from orchestrator.mission.brief import Reason
from orchestrator.mission.outlook import waits_only_for_approval
from orchestrator.mission.state import Mission
from orchestrator.reasons import refusal
from orchestrator.runner.alerts import alert_for
from orchestrator.runner.client import send
from orchestrator.runner.journal import Entry, Journal
from orchestrator.runner.output import PREFIXES, OutputReader

_POLL_SECONDS = 0.05


def updates(journal: Journal, done: Callable[[Mission], bool] = lambda _mission: False) -> Iterator[list[Entry]]:
    try:
        while True:
            yield journal.read()
            if not journal.has_runner or done(journal.recorded):
                return
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        tell("\n" + _("The mission goes on without this terminal. See: pupitre status"))
        raise click.exceptions.Exit(1) from None


def follow_planning(journal: Journal) -> None:
    """On a terminal, show what the orchestrator reads meanwhile."""
    output = OutputReader(journal.folder.output(None))
    for _entries in updates(journal):
        for piece in output.read():
            if piece.kind in ("tool", "note") and sys.stderr.isatty():
                tell(PREFIXES[piece.kind] + one_line(piece.text)[:76])


def follow_mission(journal: Journal) -> None:
    """A line for each change. A terminal also gets a live last line, and the bell."""
    live = sys.stderr.isatty()
    shown: dict[str, str] = {}
    footer = ""
    question = _Question(journal) if live and sys.stdin.isatty() else None
    unseen: list[Entry] = []
    for fresh in updates(journal):
        mission = journal.mission
        unseen += fresh
        if question and question.is_open(mission):  # News would write over what is being typed.
            continue
        entries, unseen = unseen, []
        lines = (
            {task.id: task_line(task, mission) for task in mission.tasks.values()} if entries or not shown else shown
        )
        news = [line for key, line in lines.items() if shown.get(key) != line]
        alerts = [alert for entry in entries for event in entry.events if (alert := alert_for(event, mission))]
        shown = lines
        headline = progress.headline(mission)
        if live and (news or alerts or headline != footer):
            sys.stderr.write("\r\x1b[K" + "\a" * bool(alerts))
        for line in (*news, *(alerts if journal.has_runner and mission.phase == "running" else ())):
            tell(line)
        if live and (news or alerts or headline != footer):
            footer = headline
            sys.stderr.write(f"\x1b[?7l{printable(footer)}\x1b[?7h")  # Unwrapped, so that it can be erased.
            sys.stderr.flush()
        if question:
            question.ask(mission)
        elif waits_only_for_approval(mission):
            sys.stderr.write("\r\x1b[K" * live)
            raise refusal(Reason("approval_owed", tuple(str(t.agent) for t in mission.tasks.values() if t.approval)))
    if live:
        sys.stderr.write("\r\x1b[K")


class _Question:
    """Asks about one waiting command at a time. It never blocks, since the answer may come from elsewhere."""

    def __init__(self, journal: Journal) -> None:
        self._folder = journal.folder
        self._agent = ""
        self._request: int | None = None
        self._answered = 0

    def ask(self, mission: Mission) -> None:
        for task in mission.having("running"):
            if task.approval and task.approval.request != self._answered:
                self._agent, self._request = str(task.agent), task.approval.request
                termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed before it was shown is no answer.
                sys.stderr.write("\r\x1b[K")
                tell(_("{agent} wants to run:").format(agent=task.agent))
                tell(progress.quoted_command(task.approval.command))
                sys.stderr.write(_("y runs it. Anything else refuses it, and goes to the agent: "))
                sys.stderr.flush()
                return

    def is_open(self, mission: Mission) -> bool:
        if self._request is None:
            return False
        if not any(task.approval and task.approval.request == self._request for task in mission.tasks.values()):
            tell("")
        elif select.select([sys.stdin], [], [], 0)[0]:
            self._answer(self._request, sys.stdin.readline())
        else:
            return True
        self._request = None
        return False

    def _answer(self, request: int, line: str) -> None:
        if not line:
            raise refusal(Reason("approval_owed", (self._agent,)))
        self._answered, typed = request, line.strip()
        tool = "approve" if typed.lower() in ("y", "yes", "o", "oui") else "deny"
        note = {"note": typed} if tool == "deny" and typed.lower() not in ("n", "no", "non") else {}
        try:
            send(self._folder, tool, agent=self._agent, request=request, **note)
        except Refusal as late:
            tell(str(late))
