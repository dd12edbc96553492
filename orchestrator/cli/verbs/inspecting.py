"""The verbs that only look at missions. They need no runner."""

import os
import sys
from datetime import datetime
from textwrap import indent

import click

from kanban.cli.toolkit.context import Place, examples, json_option, show, show_json, tell
from kanban.cli.toolkit.printing import as_table
from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.cli.command import agent_argument, agent_names, detached, task_ids
from orchestrator.cli.terminal.printing import plan_text
from orchestrator.cli.verbs.group import mission_group, verb
from orchestrator.mission.rules.decision import find_task
from orchestrator.service import finding, inspecting
from orchestrator.service.finding import Newer
from orchestrator.service.following import Follower
from orchestrator.service.handle import Handle
from orchestrator.views import as_json, progress, words
from orchestrator.views.history import history
from orchestrator.views.reasons import explain
from orchestrator.views.result.summary import markdown_summary
from orchestrator.views.spending import spending_rows


@verb("log", _("Tell what has happened, from the journal."), "", "--follow")
@click.option("--follow", "-f", is_flag=True, help=_("Go on printing while the mission runs."))
def log(handle: Handle, follow: bool) -> None:
    if handle.mission.brief.notice:
        tell(handle.mission.brief.notice)
    detached()
    for update in Follower(handle, from_start=True).updates(lambda _mission: not follow):
        for at, line in history(update.entries):
            show(f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}  {line}")


@verb("read-output", _("Show what an agent thought, called and got back."), "athena --lines 200")
@agent_argument
@click.option("--lines", metavar="N", type=click.IntRange(1), default=60, help=_("How many of the last lines."))
def read_output(handle: Handle, agent: str, lines: int) -> None:
    if handle.mission.brief.notice:
        tell(handle.mission.brief.notice)
    show(inspecting.agent_output(handle, agent, lines))


@verb("cost", _("Show tokens and cost, by level, agent and task."))
def cost(handle: Handle) -> None:
    tables = (f"{title}\n{indent(as_table(rows), '  ')}" for title, rows in spending_rows(handle.mission))
    show("\n\n".join([words.spending(handle.mission.usage), *tables]))


@verb("team", _("Print each agent's task, steps, time and report, as JSON."))
def team(handle: Handle) -> None:
    show_json(as_json.team_view(handle.mission))


@verb("queue", _("Print what waits, and why, as JSON."))
def queue(handle: Handle) -> None:
    show_json(as_json.queue_view(handle.mission))


@verb("diff", _("Show what the mission, an agent or a task changed."), "", "--agent athena", "--task login")
@click.option("--agent", shell_complete=agent_names, help=_("Only this agent's tasks."))
@click.option("--task", shell_complete=task_ids, help=_("Only this task."))
@click.option("--since-review", is_flag=True, help=_("Only what was merged since you last asked for changes."))
def diff(handle: Handle, agent: str | None, task: str | None, since_review: bool) -> None:
    patch = inspecting.exact_diff(handle, task, agent, since_review)
    mission = handle.mission
    for line in words.accepted(*([find_task(mission, task)] if task else [] if agent else mission.having("merged"))):
        tell(line)
    if not patch:
        tell(_("No changes."))
    elif sys.stdout.isatty():
        show(os.fsencode(patch).decode(errors="replace"))
    else:
        sys.stdout.buffer.write(os.fsencode(patch) + b"\n")  # Byte for byte, for git apply.
    if warning := inspecting.branch_warning(handle.mission):
        tell(explain(warning))


@verb("summary", _("Print an account of the mission in Markdown, for a pull request."), "> summary.md")
def summary(handle: Handle) -> None:
    show(markdown_summary(handle.mission))


@verb("plan", _("Show a mission's plan, even after its launch."))
def plan(handle: Handle) -> None:
    show(plan_text(handle.mission, whole=True))


@mission_group.command(
    "list", help=_("List this repository's missions, the latest first."), epilog=examples("mission list")
)
@json_option
@click.pass_obj
def list_missions(place: Place, as_json: bool) -> None:
    dated = [(datetime.fromtimestamp(at).astimezone(), each) for at, each in finding.listed(place.store)]
    if as_json:
        show_json({"format": 1, "missions": [_facts(each) | {"at": at} for at, each in dated]})
    elif dated:
        show(as_table([(f"{at:%Y-%m-%d %H:%M}", _line(each)) for at, each in dated]))
    else:
        tell(_("There is no mission yet. Make one with: pupitre plan COLUMN"))


def _facts(found: Handle | Newer) -> as_json.Json:
    if isinstance(found, Newer):
        return {"name": found.name, "state": "unreadable", "branch": None, "board": None, "problem": found.problem}
    mission = found.mission
    return {"name": mission.name, "state": mission.phase, "branch": mission.branch, "board": mission.brief.board}


def _line(found: Handle | Newer) -> str:
    if isinstance(found, Newer):
        return one_line(f"{found.name} · {found.problem}")
    return one_line(" · ".join(filter(None, (progress.headline(found.mission), found.mission.brief.notice))))
