"""`plan`, `launch` and `status`."""

from collections.abc import Iterable
from pathlib import Path

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, agrees, examples, interactive, json_option, show, show_json, tell
from kanban.model import values
from kanban.model.errors import UserError
from kanban.storage.public import Store
from orchestrator.base.amounts import dollars
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, agents_option, name_argument, wait_option, yes_option
from orchestrator.cli.terminal.following import follow_mission, follow_planning
from orchestrator.cli.terminal.printing import plan_text, status_text
from orchestrator.mission.actions import Action, available
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.service import finding, inspecting, planning
from orchestrator.service.handle import Handle, probed
from orchestrator.service.inbox import autopilot_of
from orchestrator.service.planning import PlanRequest
from orchestrator.service.result import landing, pull_requests
from orchestrator.service.team import launching
from orchestrator.views import autopilot as autopilot_view
from orchestrator.views import progress, words
from orchestrator.views.reasons import explain


@click.command(
    cls=MissionCommand,
    help=_("Ask the orchestrator for a plan. Nothing starts until you launch it."),
    epilog=examples("plan todo --agents 2", "plan k3v9 p7d2", 'plan --objective "Add a dark theme" --name dark'),
)
@click.argument("column", required=False, shell_complete=completion.columns)
@click.argument("more_cards", metavar="[CARD]...", nargs=-1, shell_complete=completion.cards)
@click.option("--objective", metavar="TEXT", help=_("Plan this instead of a column's cards."))
@click.option("--name", metavar="M", help=_("The mission's name; by default the column's."))
@agents_option
@click.option("--minutes", metavar="N", type=values.minutes, help=_("The global budget."))
@click.option("--max-cost", metavar="N", type=dollars, help=_("Pause once this many dollars are spent."))
@click.option("--base", metavar="REF", help=_("Start from this commit instead of your current one."))
@click.option("--offline", is_flag=True, help=_("One task per card, with no model."))
@json_option
@click.pass_obj
def plan(
    place: Place,
    column: str | None,
    more_cards: tuple[str, ...],
    objective: str | None,
    name: str | None,
    agents: int | None,
    minutes: float | None,
    max_cost: float | None,
    base: str | None,
    offline: bool,
    as_json: bool,
) -> None:
    objective = (objective or "").strip() or None
    if (column is None) == (objective is None):
        raise click.UsageError(_("Give a column, some cards, or --objective."))
    if objective and offline:
        raise click.UsageError(_("--offline plans cards. An objective needs a model."))
    store = place.store
    column_id, cards = (None, []) if column is None else planning.column_or_cards(store, [column, *more_cards])
    request = PlanRequest(column_id, cards, objective, name, agents, minutes, offline, max_cost, base)
    handle = follow_planning(planning.open_plan(store, request))
    if as_json:
        show_json(inspecting.status(handle.mission))
    require_tasks(handle)
    if not as_json:
        show(plan_text(handle.mission))
        tell("\n" + words.how_to_launch(handle.mission))


def require_tasks(handle: Handle) -> None:
    """The orchestrator may have asked a question instead of planning."""
    if not handle.mission.tasks:
        tell(planning.last_words(handle))
        raise Rejected(Code.NO_PLAN_YET)


@click.command(
    cls=MissionCommand, help=_("Give the green light to a plan."), epilog=examples("launch", "launch auth --yes --wait")
)
@name_argument
@yes_option
@click.option("--revision", metavar="N", type=int, help=_("Refuse unless the plan is still at this revision."))
@wait_option
@click.pass_obj
def launch(place: Place, name: str | None, yes: bool, revision: int | None, wait: bool) -> None:
    handle = finding.find(place.store, name, lambda mission: Action.LAUNCH in available(mission))
    give_green_light(handle, yes=yes, revision=revision)
    after_launch(handle, wait=wait)


def after_launch(handle: Handle, *, wait: bool) -> None:
    if wait:
        wait_for_end(handle)
    else:
        tell(_("Launched on {branch}. Follow it with: pupitre status").format(branch=handle.mission.branch))


def give_green_light(handle: Handle, *, yes: bool, revision: int | None = None) -> None:
    mission = handle.mission
    planning.require_launchable(handle)
    if not yes and not interactive():
        raise UserError(_("With no terminal to ask in, the green light is given with: pupitre launch --yes"))
    with launching.expecting(handle):
        if not yes:
            show(plan_text(mission))
            if not agrees("\n" + _("Launch the mission?")):
                raise UserError(_("Nothing was launched."))
        else:
            changed = (f"{label} {value}" for label, value in inspecting.changed_commands(mission))
            tell_all([mission.brief.notice, *changed])
        tell_all(launching.launch(handle, revision).warnings)


def tell_all(messages: Iterable[str]) -> None:
    for message in filter(None, messages):
        tell(message)


def wait_for_end(handle: Handle) -> None:
    brief = handle.mission.brief
    with launching.kept_in_sync(Store(Path(brief.root), brief.board), tell):
        mission = follow_mission(handle).mission
    show("\n" + status_text(mission))
    if not progress.succeeded(mission):
        reason = mission.reason or mission.final_failure
        raise UserError(explain(reason) if reason else _("The mission ended with tasks left undone."))


@click.command(
    cls=MissionCommand,
    help=_("Show a mission: its plan, its progress or its result."),
    epilog=examples("status", "status auth --json"),
)
@name_argument
@json_option
@click.pass_obj
def status(place: Place, name: str | None, as_json: bool) -> None:
    landing.finish_what_was_cut_short(place.store)
    autopilot = autopilot_of(place.store)
    if autopilot and not as_json:
        show("\n".join(autopilot_view.details(autopilot)) + "\n")
    if teammates := "" if name or as_json else inspecting.teammates_missions(place.store):
        if not finding.names(place.store):
            show(teammates)
            return
        show(teammates + "\n")
    try:
        handle = probed(finding.find(place.store, name, reread_cards=True))
    except UserError:
        if name or not autopilot:
            raise
        listed = [each for _at, each in finding.listed(place.store)]
        handles = [each for each in listed if isinstance(each, Handle)]
        if len(handles) < len(listed):  # A later release wrote one, and the refusal says so.
            raise
        # It has no mission yet, or several.
        if as_json:
            show_json({"format": 1, "autopilot": autopilot_view.as_json(autopilot)})
        else:
            show("\n".join(progress.headline(each.mission) for each in handles if not each.mission.ended))
        return
    handle, stale = pull_requests.refresh(handle)
    mission = handle.mission
    if stale:
        tell(stale)
    if as_json:
        show_json(inspecting.status(mission) | {"autopilot": autopilot_view.as_json(autopilot)})
    else:
        show(status_text(mission))
