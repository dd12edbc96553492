"""Open a mission. Whatever can be refused is refused before anything is written."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

import msgspec

from kanban.i18n import language
from kanban.model.cards import Card
from kanban.model.errors import UserError
from kanban.model.text import slug
from kanban.storage.public import Store, files, refuse_if_read_only
from orchestrator.base.config import load_config
from orchestrator.base.i18n import _
from orchestrator.journal.folder import MissionFolder, mission_folders
from orchestrator.journal.lookup import journals, on_board
from orchestrator.journal.reader import Journal, append_entry, create_journal, read_journal
from orchestrator.mission import events as ev
from orchestrator.mission.apply import apply, opened
from orchestrator.mission.brief import ANSWER_TOKENS, MAX_TASKS, Brief, LeftOut, Level, SentCard
from orchestrator.mission.commands import ProposePlan
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.decide import decide
from orchestrator.mission.rules.offline import card_tasks
from orchestrator.mission.state import Mission, Notice
from orchestrator.planning import briefing
from orchestrator.planning.calibration import calibration_from
from orchestrator.planning.card_holders import holders
from orchestrator.planning.epics import with_children
from orchestrator.planning.pool_choice import require_portable
from orchestrator.planning.runtime_choice import require_installed
from orchestrator.views.reasons import explain
from orchestrator.workspace.git.readiness import require_ready
from orchestrator.workspace.git.repository import Repository

_MOST_BYTES = 600_000  # About 150,000 tokens.
_MOST_CARDS = ANSWER_TOKENS // 64  # The barest task takes about so many, and a plan is one answer.


@dataclass(frozen=True)
class PlanRequest:
    column: str | None = None
    cards: Sequence[Card] = ()
    objective: str | None = None
    name: str | None = None
    agents: int | None = None
    minutes: float | None = None
    offline: bool = False
    max_cost: float | None = None
    base: str | None = None
    level: Level | None = None  # Of every task of an offline plan.
    autopilot: bool = False


def open_mission(store: Store, request: PlanRequest) -> Journal:
    """An offline mission comes back with its plan; another needs a runner, to wake its orchestrator."""
    refuse_if_read_only()
    repository = Repository(store.root)
    require_ready(repository, request.base and repository.commit(request.base))
    with files.locked(repository.common_dir):
        known = journals(store.root)
        replaced = _replaced(known, store, request)
        name = _name(repository, request, [journal.recorded for journal in known if journal is not replaced], replaced)
        opening = ev.Opened(
            _brief(store, repository, request, name, known), replaced.recorded.revision if replaced else 0
        )
        if request.offline:
            summary = _("No model was asked: one task per card, from the cards' hints and the groups' specialities.")
            plan = ProposePlan(summary, card_tasks(opening.brief.cards, opening.brief, request.level))
            events = [*decide(opened(opening), plan, 0), ev.Parked()]
        else:
            events = [*decide(opened(opening), ev.Noticed(Notice(Reason(Code.PLAN_ASKED))), 0), ev.Parked()]
        require_installed(reduce(apply, events, opened(opening)))
        folder = MissionFolder(repository.common_dir / "pupitre" / "missions" / name)
        if replaced:
            replaced.folder.remove()
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        create_journal(folder, opening)
        append_entry(folder, events)
    return read_journal(folder)


def blank_mission(store: Store, *, offline: bool) -> Mission:
    """With no card and no journal: the terms that any mission would have now."""
    repository = Repository(store.root)
    require_ready(repository, None)
    return opened(ev.Opened(_brief(store, repository, PlanRequest(objective="…", offline=offline), "…", [])))


def cards_to_plan(
    chosen: Sequence[Card],
    store: Store,
    repository: Repository,
    known: list[Journal],
    base: str | None = None,
    joined: Mission | None = None,
) -> tuple[tuple[SentCard, ...], tuple[LeftOut, ...]]:
    """From the cards that the user chose, in any way, to those that a mission is given and those it cannot have."""
    cards = with_children(chosen, store.snapshot())
    planned = {card for task in joined.tasks.values() for card in task.spec.cards} if joined else set()
    own = dict.fromkeys(planned, Reason(Code.IN_MISSION, detail=joined.name)) if joined else {}
    return briefing.sort_out(cards, store, repository, holders(cards, known, store) | own, base, planned)


def _brief(store: Store, repository: Repository, request: PlanRequest, name: str, known: list[Journal]) -> Brief:
    board, config = store.board(), load_config()
    base = repository.commit(request.base) if request.base else None
    if request.base and base is None:
        raise Rejected(Code.UNKNOWN_BASE, detail=request.base)
    cards, left_out = cards_to_plan(request.cards, store, repository, known, base)
    if not cards and not request.objective:
        if left_out:
            raise none_can_be_planned(left_out)
        message = _('The column "{column}" is empty. Add a card with: pupitre add TITLE --column {column}')
        raise UserError(message.format(column=request.column))
    if len(cards) > MAX_TASKS:
        raise Rejected(Code.TOO_MANY_CARDS, detail=str(len(cards)))
    if not request.offline:
        _require_within_reach(cards, request.objective)
    overrides = {
        "agents": request.agents,
        "minutes": request.minutes,
        "auto_merge": request.offline or None,
        "max_cost": request.max_cost,
        "autopilot": request.autopilot,
    }
    settings = briefing.settings_of(store, board, config, overrides)
    if settings.pool:
        require_portable(repository, base)
    brief = Brief(
        name=name,
        root=str(store.root),
        board=store.name,
        settings=settings,
        calibration=calibration_from(known, settings, config),
        column=request.column,
        objective=request.objective,
        cards=cards,
        left_out=left_out,
        offline=request.offline,
        base_name=request.base,
        base=base,
        language=language(),
        notice=config.notice,
        fingerprint=briefing.fingerprint(store, board, config),
        **briefing.team_of(store, board, config),
    )
    if (
        not request.offline
        and not config.has_credential
        and brief.program(brief.orchestrator.runtime).kind == "builtin"
    ):
        advice = _('To plan with no model, add --offline, or choose "Plan offline" in the column\'s menu.')
        raise UserError(f"{explain(Reason(Code.NO_KEY))} {advice}")
    return brief


def none_can_be_planned(left_out: Sequence[LeftOut]) -> UserError:
    reasons = (f"{left.card}: {explain(left.reason)}" for left in left_out)
    return UserError("\n".join([_("No card can be planned. Put these right, then plan again:"), *reasons]))


def _require_within_reach(cards: Sequence[SentCard], objective: str | None) -> None:
    """Of a model, which must read it all at once, and answer at once."""
    if len(cards) > _MOST_CARDS:
        message = _(
            "A plan for {count} cards does not fit in one answer of the model: the limit is {most}. "
            "Send a selection or a smaller column, or plan offline."
        )
        raise UserError(message.format(count=len(cards), most=_MOST_CARDS))
    if (size := len(msgspec.json.encode([cards, objective]))) > _MOST_BYTES:
        message = _(
            "That is {size} kB of text, and the model is sent at most {most} kB. "
            "Send fewer cards, or move the long texts to files of the repository and name them."
        )
        raise UserError(message.format(size=-(-size // 1000), most=_MOST_BYTES // 1000))


def _replaced(known: list[Journal], store: Store, request: PlanRequest) -> Journal | None:
    """A plan that was never launched gives way when its column is planned again, or when it was given up."""
    for journal in known:
        mission = journal.recorded
        if mission.launch or journal.has_runner or not on_board(journal, store):
            continue
        again = (mission.brief.column, mission.brief.objective) == (request.column, request.objective)
        if request.name is None:
            same_cards = {card.id for card in mission.brief.cards} == {card.id for card in request.cards}
            if again and (request.column or request.objective or same_cards):
                return journal
        elif slug(request.name) == mission.name and (again or mission.ended or not mission.tasks):
            return journal
    return None


def _name(repository: Repository, request: PlanRequest, others: list[Mission], replaced: Journal | None) -> str:
    def require_free(name: str) -> None:
        require_room(repository, name, others)
        # A journal that cannot be read is among no `others`, and must not be written over.
        for folder in mission_folders(repository.root):
            if folder.name == name and not (replaced and replaced.folder == folder):
                raise Rejected(Code.NAME_TAKEN, str(folder.path), detail=name)

    if request.name is not None:
        if not (name := slug(request.name)):
            raise UserError(
                _('"{name}" cannot name a mission. Use letters, digits and dashes.').format(name=request.name)
            )
        require_free(name)
        return name
    subject = request.column or request.objective or next((card.title for card in request.cards), "")
    stem = replaced.folder.name if replaced else slug(subject, 24) or "mission"
    for number in count(1):
        # A stem may read as an agent of a live mission, whatever number follows it.
        name = stem if number == 1 else f"{stem}-{number}" if number < 100 else f"mission{number}"
        try:
            require_free(name)
        except Rejected as refused:
            if refused.reason.code != Code.NAME_TAKEN:
                raise
        else:
            return name
    raise AssertionError


def require_room(repository: Repository, name: str, others: list[Mission]) -> None:
    """Its branches and folders, and those of its agents, must be free."""

    def covers(mission: str, other: str) -> bool:
        return re.fullmatch(re.escape(mission) + "(-[a-z].*|/.*|[.]check)?", other.casefold()) is not None

    branches = repository.branches("pupitre")
    if "pupitre" in branches:
        raise Rejected(Code.PUPITRE_BRANCH)
    parent = repository.worktrees_folder
    if not os.access(parent if parent.exists() else parent.parent, os.W_OK) or parent.is_file():
        raise Rejected(Code.UNWRITABLE, detail=str(parent))
    holders = [
        *(
            m.branch if m.branch in branches else _("a mission (pupitre status {name})").format(name=m.name)
            for m in others
            if m.name == name or (not m.ended and (covers(m.name, name) or covers(name, m.name)))
        ),
        *(branch for branch in branches if covers(name, branch.removeprefix("pupitre/"))),
        *(str(path) for path in parent.glob("*") if covers(name, path.name)),
    ]
    if holders:
        raise Rejected(Code.NAME_TAKEN, holders[0], detail=name)
