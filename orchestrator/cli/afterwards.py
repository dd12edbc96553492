"""The verbs for a result: ask for changes, work on it, sum it up, throw it away, or look back."""

import sys
from datetime import datetime

import click

from kanban.cli import completion
from kanban.cli.context import Place, agrees, examples, interactive, json_option, show, show_json, tell
from kanban.cli.printing import as_table
from kanban.errors import Refusal
from kanban.store import Store
from kanban.text import one_line
from orchestrator.cli.command import MissionCommand
from orchestrator.cli.following import updates
from orchestrator.cli.printing import plan_text, status_text
from orchestrator.cli.verbs import agent_names, chosen_name, mission, name_option, verb
from orchestrator.display import progress
from orchestrator.display.summary import summary as account
from orchestrator.i18n import _
from orchestrator.runner.client import send
from orchestrator.runner.elsewhere import release_card
from orchestrator.runner.journal import Journal
from orchestrator.runner.missions import find_mission, journals
from orchestrator.runner.visiting import visit


def _subject(store: Store, typed: str, name: str | None) -> tuple[Journal, str]:
    """A card knows its mission. What is no card may be a task."""
    try:
        card = store.card(store.resolve(typed))
    except Refusal:
        journal = find_mission(store, name)
        if typed not in journal.recorded.tasks:
            raise
        return journal, typed
    return find_mission(store, name or card.progress.get("mission")), card.id


@mission.command(
    cls=MissionCommand,
    short_help=_("Ask for changes to a card's result."),
    help=_("Ask for changes to a card's result, even after its mission has finished. They wait for a new green light."),
    epilog=examples('mission revise k3v9 "Show the error under the field"'),
)
@click.argument("card", shell_complete=completion.cards)
@click.argument("message")
@name_option
@click.pass_obj
def revise(place: Place, card: str, message: str, name: str | None) -> None:
    journal, subject = _subject(place.store, card, chosen_name(name))
    send(journal.folder, "revise", subject=subject, message=message)
    list(updates(journal, lambda found: found.phase == "running"))
    show(plan_text(journal.mission))
    tell(
        "\n" + _("Nothing has started. To give the green light: pupitre launch {name}").format(name=journal.folder.name)
    )


@verb("open", _("Work by hand in the mission's worktree, or an agent's. It waits until you are back."), "", "athena")
@click.argument("agent", required=False, shell_complete=agent_names)
@click.option("--editor", is_flag=True, help=_("Open $EDITOR instead of a shell."))
def open_worktree(journal: Journal, agent: str | None, editor: bool) -> None:
    if sys.stdin.isatty() and not editor:
        tell(_("You are in a worktree of the mission. Commit what you want to keep, then type exit."))
    if status := visit(journal.folder, agent, editor=editor):
        raise Refusal(_("It ended with status {status}. What you did there is kept.").format(status=status))


@verb("summary", _("Print an account of the mission in Markdown, for a pull request."), "| gh pr create --body-file -")
def summary(journal: Journal) -> None:
    show(account(journal.mission))


@verb(
    "discard",
    _("Throw a mission away. Its work is saved under refs, and its cards go back."),
    '--reason "Wrong approach"',
)
@click.option("--reason", default="", help=_("Why, for its cards."))
@click.option("--yes", "-y", is_flag=True, help=_("Do not ask."))
def discard(journal: Journal, reason: str, yes: bool) -> None:
    if not yes:
        if not interactive():
            raise Refusal(_("With no terminal to ask in, confirm with: pupitre mission discard --yes"))
        if not agrees(progress.discard_question(journal.mission)):
            raise Refusal(_("Nothing was discarded."))
    send(journal.folder, "discard", reason=reason)
    list(updates(journal))
    show(status_text(journal.mission))


@verb("tick", _("Tick off a manual check, by its number in status."), "2", "2 --undo")
@click.argument("number", type=click.IntRange(1))
@click.option("--undo", is_flag=True, help=_("Untick it."))
def tick(journal: Journal, number: int, undo: bool) -> None:
    checks = progress.manual_checks(journal.mission)
    if number > len(checks):
        raise Refusal(_("There is no such check. See: pupitre status"))
    send(journal.folder, "tick", check=checks[number - 1][0], done=not undo)


@mission.command(
    cls=MissionCommand,
    short_help=_("Free a card from a mission of another clone."),
    help=_("Free a card from a mission of another clone, so that it can be planned here."),
    epilog=examples("mission release k3v9"),
)
@click.argument("card", shell_complete=completion.cards)
@click.pass_obj
def release(place: Place, card: str) -> None:
    release_card(place.store, place.store.resolve(card))


@verb("plan", _("Show a mission's plan, even after its launch."))
def plan(journal: Journal) -> None:
    show(plan_text(journal.mission, whole=True))


@mission.command("list", help=_("List this repository's missions, the latest first."), epilog=examples("mission list"))
@json_option
@click.pass_obj
def list_missions(place: Place, as_json: bool) -> None:
    known = journals(place.store.root)[::-1]
    dated = [(datetime.fromtimestamp(journal.written_at).astimezone(), journal.mission) for journal in known]
    if as_json:
        rows = [
            {"name": m.name, "state": m.phase, "branch": m.branch, "board": m.brief.board, "at": at} for at, m in dated
        ]
        show_json({"format": 1, "missions": rows})
    elif dated:
        lines = ((at, " · ".join(filter(None, (progress.headline(m), m.brief.notice)))) for at, m in dated)
        show(as_table([(f"{at:%Y-%m-%d %H:%M}", one_line(line)) for at, line in lines]))
    else:
        tell(_("There is no mission yet. Make one with: pupitre plan COLUMN"))
