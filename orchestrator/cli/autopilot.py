"""`pupitre autopilot`."""

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, examples, tell
from orchestrator.base import amounts
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, yes_option
from orchestrator.cli.running import confirm
from orchestrator.service import autopilot as service


@click.command(
    cls=MissionCommand,
    short_help=_("Run a column's cards as they come, within a spending limit."),
    help=_(
        "Run a column's cards as they come, within a spending limit. Each result waits in the inbox: "
        "nothing is landed or pushed."
    ),
    epilog=examples("autopilot todo --max-cost 20 --hours 8", "autopilot --accept k3v9", "autopilot --stop"),
)
@click.argument("column", required=False, shell_complete=completion.columns)
@click.option("--max-cost", metavar="N", type=amounts.dollars, help=_("Pause once this many dollars are spent."))
@click.option("--hours", metavar="N", type=amounts.hours, help=_("Take no card after this long."))
@click.option("--offline", is_flag=True, help=_("Run every card directly, with no planning call."))
@click.option(
    "--accept",
    metavar="CARD",
    shell_complete=completion.cards,
    help=_("Let it take a card that waits for your consent."),
)
@click.option("--stop", is_flag=True, help=_("Take no new card."))
@yes_option
@click.pass_obj
def autopilot(
    place: Place,
    column: str | None,
    max_cost: float | None,
    hours: float | None,
    offline: bool,
    accept: str | None,
    stop: bool,
    yes: bool,
) -> None:
    if [column is not None, accept is not None, stop].count(True) != 1:
        raise click.UsageError(_("Give a column, --accept or --stop."))
    store = place.store
    if stop:
        tell(_("It takes no new card. Those under way go on.") if service.stop(store) else _("The autopilot is off."))
    elif accept is not None:
        consent = service.consent_for(store, accept)
        confirm([(_("Card"), consent.text)], yes=yes)
        service.accept(store, consent)
    elif column is not None:
        if max_cost is None:
            raise click.UsageError(_("It needs a spending limit in dollars, such as --max-cost 20."))
        proposal = service.propose(store, column, max_cost, hours, offline=offline)
        confirm(proposal.terms, yes=yes)
        service.start(store, proposal)
        tell(_("The autopilot is on. See: pupitre status, pupitre inbox"))
