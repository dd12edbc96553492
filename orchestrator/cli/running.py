"""`run` and `mission add`."""

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, agrees, examples, interactive, show, tell
from kanban.cli.toolkit.printing import as_table
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, level_option, wait_option, yes_option
from orchestrator.cli.planning import after_launch, tell_all
from orchestrator.cli.terminal.printing import task_line
from orchestrator.cli.verbs.group import verb
from orchestrator.mission.brief import Level
from orchestrator.service import inspecting, planning, running
from orchestrator.service.handle import Handle
from orchestrator.service.team import launching

cards_argument = click.argument("cards", metavar="CARD...", nargs=-1, required=True, shell_complete=completion.cards)


def confirm(rows: list[tuple[str, str]], *, yes: bool) -> None:
    if not yes and not interactive():
        raise UserError(_("With no terminal to ask in, add --yes."))
    tell(as_table(rows))
    if not yes and not agrees("\n" + _("Start?")):
        raise UserError(_("Nothing was launched."))


@click.command(
    cls=MissionCommand,
    help=_("Put agents to work on these cards, one task each, with no planning call."),
    epilog=examples("run k3v9", "run k3v9 p7d2 --level high --yes --wait"),
)
@cards_argument
@click.option("--name", metavar="M", help=_("The mission's name; by default the first card's title."))
@level_option
@yes_option
@wait_option
@click.pass_obj
def run(place: Place, cards: tuple[str, ...], name: str | None, level: Level | None, yes: bool, wait: bool) -> None:
    handle = running.prepare_run(place.store, planning.named_cards(place.store, cards), name, level)
    mission = handle.mission
    with running.unless_launched(handle), launching.expecting(handle):
        confirm(inspecting.confirmation(mission, mission.having("proposed"), mission.brief.left_out), yes=yes)
        tell_all(launching.launch(handle).warnings)
    after_launch(handle, wait=wait)


@verb("add", _("Put cards into a mission that is under way, one task each."), "k3v9 p7d2")
@cards_argument
@level_option
@yes_option
def add(handle: Handle, cards: tuple[str, ...], level: Level | None, yes: bool) -> None:
    store = click.get_current_context().obj.store
    addition = running.prepare_addition(store, handle, planning.named_cards(store, cards), level)
    confirm(inspecting.confirmation(addition.after, addition.tasks, addition.left_out), yes=yes)
    handle, warnings = launching.add_cards(handle, addition)
    tell_all(warnings)
    mission = handle.mission
    for task in addition.tasks:
        show(task_line(mission.tasks[task.id], mission))
