"""`pupitre mission audit`: check what Done cards claim, from the cards and git alone."""

import sys

import click

from kanban.cli.toolkit.context import Place, examples, json_option, show, show_json, tell
from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.cli.command import name_option
from orchestrator.cli.verbs.group import chosen_name, mission_group
from orchestrator.service.result import auditing
from orchestrator.service.result.auditing import Finding


def _in_words(found: Finding) -> str:
    if found.fault:
        return {
            "unreadable": _("its file cannot be read"),
            "never_merged": _("it is in Done, but its mission never merged it"),
            "no_commit": _("it says merged, but gives no full commit id"),
            "not_named": _("{commit} is not a merge that names this card"),
            "shallow": _("{commit} cannot be traced in this shallow clone"),
            "on_no_branch": _("{commit} is neither in the mission branch nor in yours"),
            "commit_absent": _("{commit} is not in this clone. Fetch the mission branch, if it still exists"),
            "reverted": _("its work was reverted by {commit}"),
        }[found.fault].format(commit=(found.reverted_by or found.commit or "")[:10])
    if found.evidence is None:
        if found.in_your_branch is None:
            return _("in the mission branch; this shallow clone cannot tell whether it is in yours")
        return _("in the mission branch, not in your branch yet")
    return {
        "ancestor": _("in your branch"),
        "content": _("in your branch, squashed or rebased"),
        "message": _("in your branch according to a squash commit's message only, which is weaker evidence"),
    }[found.evidence]


@mission_group.command(
    short_help=_("Check the Done cards against git."),
    help=_("Check the Done cards against git alone, in any clone. Exits 1 if one claims what git cannot show."),
    epilog=examples("mission audit", "mission audit --name todo --json"),
)
@name_option
@json_option
@click.pass_obj
def audit(place: Place, name: str | None, as_json: bool) -> None:
    result = auditing.audit(place.store, chosen_name(name))
    for problem in result.broken_cards:
        tell(str(problem))
    findings, unclaimed, shallow = result.findings, result.without_mission, result.shallow
    faults = sum(found.fault is not None for found in findings)
    if as_json:
        show_json({"format": 1, "ok": not faults, "shallow": shallow, "without_mission": unclaimed, "cards": findings})
    else:
        for found in findings:
            sign = "✗" if found.fault else "~" if found.evidence == "message" else "✓"
            show(one_line(f"{sign} {found.card}  {found.title}") + f"\n    {_in_words(found)}")
        summary = _("Shown by git: {shown}. Not shown: {faults}. Done without a mission: {unclaimed}.")
        show(summary.format(shown=len(findings) - faults, faults=faults, unclaimed=unclaimed))
        if shallow:
            tell(_("This clone is shallow. For the whole history, run: git fetch --unshallow"))
    if faults:
        sys.exit(1)
