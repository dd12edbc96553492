"""`pupitre land`, and the verbs that change a mission's branch."""

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, agrees, examples, interactive, show, tell
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, detached, name_argument, name_option, require_yes, yes_option
from orchestrator.cli.planning import after_launch, give_green_light
from orchestrator.cli.terminal.printing import plan_text
from orchestrator.cli.verbs.group import chosen_name, mission_group
from orchestrator.mission.actions import Action, available
from orchestrator.mission.reasons import Rejected
from orchestrator.service import finding
from orchestrator.service.handle import Handle, reread
from orchestrator.service.inspecting import awaits_landing
from orchestrator.service.result import branch_changes, landing, pull_requests, results
from orchestrator.views import progress
from orchestrator.views.reasons import explain
from orchestrator.views.result import landing as words
from orchestrator.views.result.pull_requests import feedback_taken
from orchestrator.views.words import how_to_launch


@click.command(
    cls=MissionCommand,
    short_help=_("Merge a mission into your branch, and commit its cards."),
    help=_("Merge a mission into the branch you are on, and commit its cards. It first says what it will do."),
    epilog=examples("land", "land auth --squash --yes", "land --pr"),
)
@name_argument
@click.option("--squash", is_flag=True, help=_("Make one commit of its work, instead of a merge."))
@click.option("--pr", is_flag=True, help=_("Push its branch and open a pull request instead, or update that."))
@click.option("--message", "-m", metavar="TEXT", help=_("The subject of its commits, or the pull request's title."))
@yes_option
@click.pass_obj
def land(place: Place, name: str | None, squash: bool, pr: bool, message: str | None, yes: bool) -> None:
    if pr and squash:
        raise click.UsageError(_("Give --squash or --pr. A pull request is squashed where it is merged."))
    handle = finding.find(place.store, name, awaits_landing)
    if pr:
        _propose(handle, message, yes=yes)
        return
    asking = interactive() and not yes
    try:
        plan = landing.preview(handle, squash=squash)
        tell(landing.in_words(handle, plan))
        if not yes:
            require_yes(_("Land it?"), _("Nothing was landed."), "pupitre land")
        done = landing.land(handle, plan, message)
    except Rejected as refused:
        if refused.reason.code not in landing.FOR_AN_AGENT:
            raise
        tell(explain(refused.reason))
        if asking and agrees(_("Hand it to an agent?")):
            _update(reread(handle))
            raise UserError(_("Nothing was landed yet. Once the mission has ended, run: pupitre land")) from None
        advice = _("To hand it to an agent: pupitre mission update --name {name}")
        raise UserError(advice.format(name=handle.mission.name)) from None
    show(words.landed(plan.branch, done.commit, done.parent, squash=plan.squash, flaky=done.flaky))
    if asking and agrees(_("Remove its worktrees?")):
        for line in progress.cleaned(results.clean(reread(handle))):
            show(line)
    else:
        tell(_("To remove its worktrees: pupitre mission clean --name {name}").format(name=handle.mission.name))


def _propose(handle: Handle, title: str | None, *, yes: bool) -> None:
    proposal = pull_requests.preview(handle, title)
    tell(pull_requests.in_words(handle, proposal))
    if not yes:
        require_yes(_("Push it?"), _("Nothing was pushed."), "pupitre land --pr")
    address = pull_requests.publish(handle, proposal, pull_requests.push(handle, proposal))
    tell(pull_requests.outcome_in_words(proposal, address))
    if address:
        show(address)


@mission_group.command(
    short_help=_("Make tasks of the pull request's comments and failed checks."),
    help=_("Make tasks of the pull request's unresolved comments and failed checks. They wait for a green light."),
    epilog=examples("mission feedback"),
)
@name_option
@click.pass_obj
def feedback(place: Place, name: str | None) -> None:
    handle = finding.find(place.store, chosen_name(name), lambda mission: Action.FEEDBACK in available(mission))
    found = pull_requests.take_feedback(handle)
    waiting = Action.LAUNCH in available(found.handle.mission)
    if found.tasks:
        show(plan_text(found.handle.mission) + "\n")
    tell(feedback_taken(len(found.tasks), found.left))
    if waiting:
        tell(how_to_launch(found.handle.mission))


@mission_group.command(
    short_help=_("Take your newer commits into the mission branch."),
    help=_("Take the newer commits of your branch into the mission's, through its check. A conflict becomes a task."),
    epilog=examples("mission update"),
)
@name_option
@click.pass_obj
def update(place: Place, name: str | None) -> None:
    _update(finding.find(place.store, chosen_name(name), lambda mission: mission.live, awaits_landing))


def _update(handle: Handle) -> None:
    detached()
    done = branch_changes.update(handle)
    show(words.updated(done.handle.mission, done.branch, done.for_an_agent))
    if done.for_an_agent and interactive():
        give_green_light(done.handle, yes=False)
        after_launch(handle, wait=False)
    elif done.for_an_agent:
        tell(how_to_launch(done.handle.mission))


@mission_group.command(
    short_help=_("Back out a card's merged work."),
    help=_("Back a card's merged work out of the mission branch, and send the card back to its column."),
    epilog=examples("mission revert k3v9"),
)
@click.argument("card", shell_complete=completion.cards)
@yes_option
@name_option
@click.pass_obj
def revert(place: Place, card: str, yes: bool, name: str | None) -> None:
    handle, subject = finding.find_subject(place.store, card, chosen_name(name))
    plan = branch_changes.preview_revert(handle, subject)
    show(words.revert_plan(handle.mission, plan.cards, plan.dependents, in_head=plan.landed))
    if not yes:
        require_yes(_("Revert it?"), _("Nothing was reverted."), "pupitre mission revert CARD")
    detached()
    branch_changes.revert(handle, plan)
    show(words.reverted(in_head=plan.landed))
