"""`pupitre mission audit`: check what Done cards claim, from the cards and git alone."""

import sys
from functools import cache

import click
from msgspec import Struct

from kanban.cards import Card
from kanban.cli.context import Place, examples, json_option, show, show_json, tell
from kanban.errors import Refusal, did_you_mean
from kanban.text import one_line
from orchestrator.cli.command import MissionCommand
from orchestrator.cli.verbs import chosen_name, mission, name_option
from orchestrator.i18n import _
from orchestrator.workspace.landing import Evidence, Landings, claimed_commit, names_card
from orchestrator.workspace.repository import Repository


class Finding(Struct):
    """None is what git cannot tell."""

    card: str
    title: str
    mission: str
    commit: str | None
    fault: str | None = None
    named_by_trailer: bool | None = None
    in_mission_branch: bool | None = None
    in_your_branch: bool | None = None
    evidence: Evidence | None = None


def examine(repository: Repository, cards: list[Card], *, shallow: bool) -> list[Finding]:
    landings = Landings(repository)
    present = set(landings.present({commit for card in cards if (commit := claimed_commit(card))}))
    landed = landings.of_cards("HEAD", cards)
    refs = repository.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes")
    # A card's `branch` is only ever looked up here, and never given to git.
    tips: dict[str, list[str]] = {}
    for tip, ref in (line.split(" ", 1) for line in refs.split("\n") if line):
        tips.setdefault(ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1], []).append(tip)
    contains = cache(repository.contains)
    not_found = None if shallow else False

    def finding(card: Card) -> Finding:
        commit = claimed_commit(card)
        found = Finding(card.id, card.title, str(card.progress.get("mission", "")), commit)
        if card.problem:
            found.fault = "unreadable"
        elif card.progress.get("status") != "merged":
            found.fault = "never_merged"
        elif commit is None:
            found.fault = "no_commit"
        else:
            if commit in present:
                headers, _blank, message = repository.git("cat-file", "commit", commit).partition("\n\n")
                found.named_by_trailer = headers.count("\nparent ") > 1 and names_card(message, card)
            if found.named_by_trailer is False:
                found.fault = "not_named"
                return found
            if branch := tips.get(str(card.progress.get("branch"))):
                found.in_mission_branch = any(contains(tip, commit) for tip in branch) or not_found
            found.evidence = landed.get(card.id)
            found.in_your_branch = True if found.evidence else not_found
            if not (found.in_mission_branch or found.in_your_branch):
                found.fault = "shallow" if shallow else "on_no_branch" if commit in present else "commit_absent"
        return found

    return [finding(card) for card in cards]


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
        }[found.fault].format(commit=(found.commit or "")[:10])
    if found.evidence is None:
        if found.in_your_branch is None:
            return _("in the mission branch; this shallow clone cannot tell whether it is in yours")
        return _("in the mission branch, not in your branch yet")
    return {
        "ancestor": _("in your branch"),
        "content": _("in your branch, squashed or rebased"),
        "message": _("in your branch according to a squash commit's message only, which is weaker evidence"),
    }[found.evidence]


@mission.command(
    cls=MissionCommand,
    short_help=_("Check the Done cards against git."),
    help=_("Check the Done cards against git alone, in any clone. Exits 1 if one claims what git cannot show."),
    epilog=examples("mission audit", "mission audit --name todo --json"),
)
@name_option
@json_option
@click.pass_obj
def audit(place: Place, name: str | None, as_json: bool) -> None:
    snapshot, repository = place.store.snapshot(), Repository(place.store.root)
    repository.require_usable()
    cards = [*snapshot.cards, *place.store.archived()]
    for card in cards:
        if card.problem:
            tell(str(card.problem))
    if name := chosen_name(name):
        known = {str(card.progress["mission"]) for card in cards if "mission" in card.progress}
        if name not in known:
            raise Refusal(_('No card names a mission "{name}".').format(name=name) + did_you_mean(name, known))
        cards = [card for card in cards if card.progress.get("mission") == name]
    columns = {column.id for column in snapshot.board.columns if column.role == "done"}
    # A card that cannot be read may well be in Done.
    done = [card for card in cards if card.column in columns or card.problem]
    shallow = repository.git("rev-parse", "--is-shallow-repository") == "true"
    findings = examine(repository, [card for card in done if card.progress or card.problem], shallow=shallow)
    faults, unclaimed = sum(found.fault is not None for found in findings), len(done) - len(findings)
    if as_json:
        show_json({"ok": not faults, "shallow": shallow, "without_mission": unclaimed, "cards": findings})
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
