"""Follow a mission from a terminal or a script, until its runner has nothing left to do."""

import sys
import time
from collections.abc import Callable, Iterator

import click

from kanban.cli.context import tell
from kanban.text import one_line, printable
from orchestrator.cli.printing import task_line
from orchestrator.display import progress
from orchestrator.i18n import _
from orchestrator.mission.state import Mission
from orchestrator.runner.alerts import alert_for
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
            if piece.kind == "tool" and sys.stderr.isatty():
                tell(PREFIXES["tool"] + one_line(piece.text)[:76])


def follow_mission(journal: Journal) -> None:
    """A line for each change. A terminal also gets a live last line, and the bell."""
    live = sys.stderr.isatty()
    shown: dict[str, str] = {}
    footer = ""
    for entries in updates(journal):
        mission = journal.mission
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
    if live:
        sys.stderr.write("\r\x1b[K")
