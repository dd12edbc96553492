"""The verbs for a result: ask for changes, work on it, check it, throw it away, or tidy up."""

import sys

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, examples, show, tell
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.cli.command import agent_names, name_option, require_yes, yes_option
from orchestrator.cli.terminal.following import wait_for_runner
from orchestrator.cli.terminal.printing import plan_text, status_text
from orchestrator.cli.verbs.group import chosen_name, mission_group, verb
from orchestrator.service import finding
from orchestrator.service.handle import Handle
from orchestrator.service.result import results
from orchestrator.views import progress, words


@mission_group.command(
    short_help=_("Ask for changes to a card's result."),
    help=_("Ask for changes to a card's result, even after its mission has finished. They wait for a new green light."),
    epilog=examples('mission revise k3v9 "Show the error under the field"'),
)
@click.argument("card", shell_complete=completion.cards)
@click.argument("message")
@name_option
@click.pass_obj
def revise(place: Place, card: str, message: str, name: str | None) -> None:
    handle, subject = finding.find_subject(place.store, card, chosen_name(name))
    mission = wait_for_runner(results.revise(handle, subject, message), lambda now: now.phase == "running")
    show(plan_text(mission))
    tell("\n" + words.how_to_launch(mission))


@verb("open", _("Work by hand in the mission's worktree, or an agent's. It waits until you are back."), "", "athena")
@click.argument("agent", required=False, shell_complete=agent_names)
@click.option("--editor", is_flag=True, help=_("Open $EDITOR instead of a shell."))
def open_worktree(handle: Handle, agent: str | None, editor: bool) -> None:
    if sys.stdin.isatty() and not editor:
        tell(_("You are in a worktree of the mission. Commit what you want to keep, then type exit."))
    if status := results.open_shell(handle, agent, editor=editor):
        raise UserError(_("It ended with status {status}. What you did there is kept.").format(status=status))


@verb("preview", _("Start the project as the mission has it, on a free port."))
def preview(handle: Handle) -> None:
    results.preview(handle, lambda text: click.echo(text, nl=False))


@verb(
    "discard",
    _("Throw a mission away. Its work is saved under refs, and its cards go back."),
    '--reason "Wrong approach"',
)
@click.option("--reason", default="", help=_("Why, for its cards."))
@yes_option
def discard(handle: Handle, reason: str, yes: bool) -> None:
    if not yes:
        require_yes(progress.discard_question(handle.mission), _("Nothing was discarded."), "pupitre mission discard")
    show(status_text(wait_for_runner(results.discard(handle, reason))))


@verb("tick", _("Tick off a manual check, by its number in status."), "2", "2 --undo")
@click.argument("number", type=click.IntRange(1))
@click.option("--undo", is_flag=True, help=_("Untick it."))
def tick(handle: Handle, number: int, undo: bool) -> None:
    checks = progress.manual_checks(handle.mission)
    if number > len(checks):
        raise UserError(_("There is no such check. See: pupitre status"))
    results.tick(handle, checks[number - 1][0], done=not undo)


@mission_group.command(
    short_help=_("Free a card from a mission of another clone."),
    help=_("Free a card from a mission of another clone, so that it can be planned here."),
    epilog=examples("mission release k3v9"),
)
@click.argument("card", shell_complete=completion.cards)
@click.pass_obj
def release(place: Place, card: str) -> None:
    results.release_card(place.store, place.store.resolve(card))


@mission_group.command(
    short_help=_("Remove the worktrees that are merged and hold no changes."),
    help=_("Remove the worktrees that are merged and hold no changes, in every mission or in one. Branches stay."),
    epilog=examples("mission clean"),
)
@name_option
@click.pass_obj
def clean(place: Place, name: str | None) -> None:
    name = chosen_name(name)
    outcomes = results.clean(finding.find(place.store, name)) if name else results.clean_all(place.store)
    for line in progress.cleaned(outcomes):
        show(line)
    if not outcomes:
        tell(_("There is no worktree to remove."))
