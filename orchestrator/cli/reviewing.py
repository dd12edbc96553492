"""The verbs that look at a mission, or tidy up after it. They need no runner."""

import sys
from datetime import datetime
from pathlib import Path
from textwrap import indent

import click

from kanban.cli.context import Place, examples, show, show_json, tell
from kanban.cli.printing import as_table
from kanban.store import refuse_if_read_only
from orchestrator import views
from orchestrator.cli import auditing  # noqa: F401  It registers its verb.
from orchestrator.cli.command import MissionCommand
from orchestrator.cli.following import updates
from orchestrator.cli.verbs import agent_argument, agent_names, chosen_name, mission, name_option, task_ids, verb
from orchestrator.display import words
from orchestrator.display.history import history
from orchestrator.display.spending import spending_rows
from orchestrator.i18n import _
from orchestrator.mission.brief import Reason
from orchestrator.mission.decision import find_agent, find_task
from orchestrator.mission.steering import task_of_agent
from orchestrator.reasons import explain
from orchestrator.runner.journal import Journal
from orchestrator.runner.missions import find_mission, journals
from orchestrator.runner.output import last_lines
from orchestrator.workspace import cleaning, diffs
from orchestrator.workspace.workspace import workspace_of


@verb("log", _("Tell what has happened, from the journal."), "", "--follow")
@click.option("--follow", "-f", is_flag=True, help=_("Go on printing while the mission runs."))
def log(journal: Journal, follow: bool) -> None:
    if journal.recorded.brief.notice:
        tell(journal.recorded.brief.notice)
    for entries in updates(Journal(journal.folder), lambda _mission: not follow):
        for at, line in history(entries):
            show(f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}  {line}")


@verb("read-output", _("Show what an agent thought, called and got back."), "athena --lines 200")
@agent_argument
@click.option("--lines", metavar="N", type=click.IntRange(1), default=60, help=_("How many of the last lines."))
def read_output(journal: Journal, agent: str, lines: int) -> None:
    if journal.recorded.brief.notice:
        tell(journal.recorded.brief.notice)
    show(last_lines(journal.folder.output(task_of_agent(journal.recorded, agent)), lines))


@verb("cost", _("Show tokens and cost, by level, agent and task."))
def cost(journal: Journal) -> None:
    tables = (f"{title}\n{indent(as_table(rows), '  ')}" for title, rows in spending_rows(journal.recorded))
    show("\n\n".join([words.spending(journal.recorded.usage), *tables]))


@verb("team", _("Print each agent's task, steps, time and report, as JSON."))
def team(journal: Journal) -> None:
    show_json(views.team_view(journal.mission))


@verb("queue", _("Print what waits, and why, as JSON."))
def queue(journal: Journal) -> None:
    show_json(views.queue_view(journal.mission))


@verb("diff", _("Show what the mission, an agent or a task changed."), "", "--agent athena", "--task login")
@click.option("--agent", shell_complete=agent_names, help=_("Only this agent's tasks."))
@click.option("--task", shell_complete=task_ids, help=_("Only this task."))
@click.option("--since-review", is_flag=True, help=_("Only what was merged since you last asked for changes."))
def diff(journal: Journal, agent: str | None, task: str | None, since_review: bool) -> None:
    found = journal.recorded
    workspace = workspace_of(found.brief)
    if task is not None:
        patch = diffs.task_diff(workspace, found, find_task(found, task))
    elif agent is not None:
        patch = diffs.agent_diff(workspace, found, find_agent(found, agent).name)
    else:
        patch = diffs.mission_diff(workspace, found, journal.folder.last_reviewed() if since_review else None)
    if not patch:
        tell(_("No changes."))
    elif sys.stdout.isatty():
        show(patch)
    else:
        sys.stdout.buffer.write(patch.encode() + b"\n")  # Tabs and line endings intact, for git apply.


@mission.command(
    cls=MissionCommand,
    short_help=_("Remove the worktrees that are merged and hold no changes."),
    help=_("Remove the worktrees that are merged and hold no changes, in every mission or in one. Branches stay."),
    epilog=examples("mission clean"),
)
@name_option
@click.pass_obj
def clean(place: Place, name: str | None) -> None:
    refuse_if_read_only()
    name = chosen_name(name)
    outcomes: dict[Path, Reason | None] = {}
    for journal in [find_mission(place.store, name)] if name else journals(place.store.root):
        if journal.recorded.ended and journal.has_runner:  # It is still putting work away.
            list(updates(journal))
        outcomes |= cleaning.clean(workspace_of(journal.recorded.brief), journal.recorded)
    for path, reason in outcomes.items():
        show(
            _("Kept {path}: {why}").format(path=path, why=explain(reason))
            if reason
            else _("Removed {path}").format(path=path)
        )
    if not outcomes:
        tell(_("There is no worktree to remove."))
