"""The verbs that change a mission."""

from typing import Any

import click
import msgspec

from kanban.cli.toolkit.context import show, tell
from kanban.model import values
from kanban.model.errors import UserError
from orchestrator.base.amounts import cap
from orchestrator.base.i18n import _
from orchestrator.cli.command import (
    agent_argument,
    agent_names,
    agents_option,
    level_option,
    task_argument,
    task_ids,
    wait_option,
)
from orchestrator.cli.planning import wait_for_end
from orchestrator.cli.terminal.following import wait_for_runner
from orchestrator.cli.terminal.printing import plan_text, status_text, task_line
from orchestrator.cli.verbs.group import verb
from orchestrator.mission.brief import Level
from orchestrator.mission.rules.acceptance import held_task
from orchestrator.mission.rules.decision import find_task
from orchestrator.mission.rules.requests import awaited_approval, task_of_agent, tasks_of_team
from orchestrator.mission.statuses import ACCOMPLISHED
from orchestrator.service import steering
from orchestrator.service.handle import Handle
from orchestrator.views import words
from orchestrator.views.reasons import named, user_error

cap_option = click.option("--max-cost", metavar="N", type=cap, help=_("The spending cap in dollars; 0 for none."))
request_option = click.option(
    "--request",
    metavar="N",
    type=click.IntRange(1),
    help=_("Only if what waits is still this, as status numbers it."),
)


def _show_task(handle: Handle, typed: str) -> None:
    mission = handle.mission
    show(plan_text(mission) if mission.phase == "proposed" else task_line(find_task(mission, typed), mission))


def _show_end(handle: Handle) -> None:
    """The runner still has to put the agents' work away, and the cards back."""
    show(status_text(wait_for_runner(handle)))


@verb(
    "write",
    _("Write to an agent, which resumes it if it waits; or to a group, or to all."),
    'athena "Skip the CSS"',
    'all "Keep Python 3.11 working"',
)
@agent_argument
@click.argument("message")
def write(handle: Handle, agent: str, message: str) -> None:
    mission = steering.write(handle, agent, message).mission
    told = tasks_of_team(mission, agent)
    for task in [task_of_agent(mission, agent)] if told is None else told:
        show(task_line(task, mission))


@verb("interrupt", _("Pause an agent, even inside a command."), "athena")
@agent_argument
def interrupt(handle: Handle, agent: str) -> None:
    mission = steering.interrupt(handle, agent).mission
    show(task_line(task_of_agent(mission, agent), mission))


@verb("remote-control", _("Take Claude Code agents' conversations over, or give them back."), "", "--no-enabled")
@click.option("--enabled/--no-enabled", default=True, help=_("Pause them and show each command, or resume them."))
def remote_control(handle: Handle, enabled: bool) -> None:
    handover = steering.remote_control(handle, enabled=enabled)
    for agent, outcome in handover.agents.items():
        show(f"{agent}: {outcome}")
    if handover.note:
        tell(handover.note)


@verb(
    "approve",
    _("Let an agent's waiting command run; or, given a task, accept what the inspection holds and merge it."),
    "athena",
    "login --request 3",
)
@agent_argument
@request_option
def approve(handle: Handle, agent: str, request: int | None) -> None:
    if held := held_task(handle.mission, agent):
        steering.approve(handle, held.id, request or held.held_request)
        show("\n".join([_("Accepted:"), words.barred("\n".join(named(held.held_findings)))]))
        return
    waiting = awaited_approval(handle.mission, agent)
    steering.approve(handle, agent, request or waiting.request)
    show(words.verdict(approved=True) + "\n" + words.barred(waiting.command))


@verb(
    "deny",
    _("Refuse an agent's waiting command; or, given a task that the inspection holds, send it back."),
    'athena --note "Use make test"',
)
@agent_argument
@request_option
@click.option("--note", help=_("What to do differently."))
def deny(handle: Handle, agent: str, request: int | None, note: str | None) -> None:
    if held := held_task(handle.mission, agent):
        _show_task(steering.deny(handle, held.id, request or held.held_request, note or ""), held.id)
        return
    waiting = awaited_approval(handle.mission, agent)
    steering.deny(handle, agent, request or waiting.request, note or "")
    show(words.verdict(approved=False) + "\n" + words.barred(waiting.command))


@verb("extend", _("Give a task more minutes."), "login 10")
@task_argument
@click.argument("minutes", type=values.minutes)
def extend(handle: Handle, task: str, minutes: float) -> None:
    show(words.now_has(find_task(steering.extend(handle, task, minutes).mission, task)))


@verb("reassign", _("Send a task back, or hand it to another agent."), "login", "login --agent iris --level high")
@task_argument
@click.option("--agent", shell_complete=agent_names, help=_("Who takes it over. A new name makes a new agent."))
@level_option
@click.option("--note", help=_("What to do differently."))
def reassign(handle: Handle, task: str, agent: str | None, level: Level | None, note: str | None) -> None:
    _show_task(steering.reassign(handle, task, agent, level, note), task)


@verb("merge", _("Check and merge the tasks that reported done."), "", "--tasks login,docs")
@click.option("--tasks", metavar="IDS", multiple=True, shell_complete=task_ids, help=_("Only these."))
def merge(handle: Handle, tasks: tuple[str, ...]) -> None:
    handle, tried = steering.merge(handle, values.names(",".join(tasks)))
    for task in tried:
        _show_task(handle, task.id)
    if not tried:
        tell(_("No task is waiting to be merged."))
    if any(task.status not in ACCOMPLISHED for task in tried):
        raise UserError(_("Not all could be merged. To send a task back: pupitre mission reassign TASK"))


@verb(
    "add-tasks",
    _("Add tasks, given as a JSON list."),
    """'[{"title": "FAQ", "instruction": "Write FAQ.md", "level": "low"}]'""",
)
@click.argument("tasks")
def add_tasks(handle: Handle, tasks: str) -> None:
    try:
        given = msgspec.json.decode(tasks)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise click.BadParameter(str(error), param_hint="TASKS") from None
    after = steering.add_tasks(handle, given if isinstance(given, list) else [given])
    for key in after.mission.tasks:
        if key not in handle.mission.tasks:
            _show_task(after, key)


@verb("edit", _("Change a task by hand, with no model call."), "login --level high --minutes 20")
@task_argument
@level_option
@click.option("--minutes", metavar="N", type=values.minutes, help=_("Its budget."))
@click.option("--owner", shell_complete=agent_names, help=_("The agent who must do it; empty for any."))
def edit(handle: Handle, /, task: str, **changes: Any) -> None:
    if all(value is None for value in changes.values()):
        raise click.UsageError(_("Give --level, --minutes or --owner."))
    _show_task(steering.edit(handle, task, **changes), task)


@verb("drop", _("Give up a task. What was done on it is kept under refs/pupitre."), "login")
@task_argument
def drop(handle: Handle, task: str) -> None:
    show(status_text(steering.drop(handle, task).mission))


@verb(
    "settings",
    _("Change the global budget, the number of agents, the router, setup or check."),
    "--agents 6 --minutes 90",
)
@click.option("--minutes", metavar="N", type=click.FloatRange(0), help=_("The global budget; 0 for none."))
@agents_option
@click.option("--router/--no-router", default=None, help=_("Whether the level chooses the model."))
@cap_option
@click.option("--setup", metavar="COMMAND", help=_("The command that prepares a worktree; empty for none."))
@click.option("--check", metavar="COMMAND", help=_("The command that a merge must pass; empty for none."))
def settings(handle: Handle, /, **changes: Any) -> None:
    if all(value is None for value in changes.values()):
        raise click.UsageError(_("Give --minutes, --agents, --max-cost, --setup, --check, --router or --no-router."))
    show(status_text(steering.configure(handle, **changes).mission))


@verb("finish", _("End the mission with what is merged."), '"The rest can wait"')
@click.argument("summary", default="")
def finish(handle: Handle, summary: str) -> None:
    _show_end(steering.finish(handle, summary))


@verb("stop", _("End the mission now. All work is kept, and unfinished cards go back."))
def stop(handle: Handle) -> None:
    _show_end(steering.stop(handle))


@verb("resume", _("Go on after a pause or a crash."), "", "--minutes 30 --wait")
@click.option("--minutes", metavar="N", type=values.minutes, help=_("Add this much to the global budget."))
@wait_option
@cap_option
def resume(handle: Handle, minutes: float | None, max_cost: float | None, wait: bool) -> None:
    mission = steering.resume(handle, minutes, max_cost).mission
    if wait:
        wait_for_end(handle)
    elif mission.phase == "paused" and mission.reason:
        raise user_error(mission.reason)
    else:
        show(status_text(mission))
