"""From the board and the user's settings to what a mission is given."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from typing import Any

import msgspec

from kanban import values
from kanban.boards import Board
from kanban.cards import Card
from kanban.errors import Invalid, Refusal, did_you_mean
from kanban.store import Store
from orchestrator.config import Config
from orchestrator.i18n import _
from orchestrator.mission.brief import MAX_AGENTS, Group, LeftOut, Reason, SentCard, Settings
from orchestrator.mission.plan import agent_name
from orchestrator.runner.sandboxing import sandbox_for
from orchestrator.specialists import Specialist, load_specialists
from orchestrator.tools.registry import WORK_TOOLS
from orchestrator.workspace.repository import Repository

_SETTINGS: dict[str, values.Reader] = {
    "minutes": values.minutes,
    "agents": values.count(MAX_AGENTS),
    "router": values.flag,
    "auto_merge": values.flag,
    "setup": values.name,
    "check": values.name,
}


def _board_fault(store: Store, fault: Invalid) -> Refusal:
    return Refusal(str(store.problem(store.folder / "board.toml", fault)))


def board_settings(store: Store, board: Board) -> dict[str, Any]:
    try:
        return values.read_keys(board.mission, _SETTINGS)
    except Invalid as fault:
        raise _board_fault(store, fault) from None


def settings_of(store: Store, board: Board, config: Config, overrides: Mapping[str, Any]) -> Settings:
    return Settings(
        models=config.models.by_level(),
        orchestrator_model=config.models.orchestrator or config.models.high,
        ready_seconds=config.ready_seconds,
        sandbox=sandbox_for(store.root, config),
        **board_settings(store, board) | {key: value for key, value in overrides.items() if value is not None},
    )


def groups_of(store: Store, board: Board) -> tuple[Group, dict[str, Group]]:
    """The generalist, and the groups that are linked to the orchestrator."""
    specialists = load_specialists()
    del specialists["orchestrator"]
    groups = {}
    for name, group in board.groups.items():
        if not group.linked:
            continue
        chosen = group.specialist or (name if name in specialists else "generalist")
        if chosen not in specialists:
            advice = did_you_mean(chosen, specialists) or " " + _("See: pupitre agents")
            raise _board_fault(store, Invalid(_('no specialist "{name}".').format(name=chosen) + advice, key=chosen))
        groups[name] = _group(specialists[chosen], group.speciality, group.members)
    return _group(specialists["generalist"], "", ()), groups


def _group(specialist: Specialist, speciality: str, members: Sequence[str]) -> Group:
    return Group(
        specialist=specialist.name,
        speciality=speciality or specialist.description,
        members=tuple(dict.fromkeys(map(agent_name, members))),
        tools=tuple(tool.name for tool in WORK_TOOLS) if specialist.tools is None else specialist.tools,
        instructions=specialist.instructions,
        model=specialist.model,
    )


def fingerprint(store: Store, board: Board, config: Config) -> dict[str, str]:
    generalist, groups = groups_of(store, board)
    parts = {f"mission.{key}": value for key, value in board_settings(store, board).items()}
    parts |= {f"groups.{name}": group for name, group in groups.items()}
    parts |= {"generalist": generalist, "models": config.models, "notice": config.notice}
    parts["sandbox"] = sandbox_for(store.root, config)
    return {name: sha256(msgspec.json.encode(part)).hexdigest()[:16] for name, part in parts.items()}


def sent_card(card: Card) -> SentCard:
    fields = {key: getattr(card, key) for key in SentCard.__struct_fields__}
    return msgspec.convert(fields | {"checklist": [item.text for item in card.checklist if not item.done]}, SentCard)


def sort_out(
    cards: Sequence[Card], store: Store, repository: Repository, taken: Mapping[str, str]
) -> tuple[tuple[SentCard, ...], tuple[LeftOut, ...]]:
    """The cards that can be planned, and why each of the others cannot. `taken` names each card's live mission."""
    left: dict[str, Reason] = {}
    for card in cards:
        if card.problem:
            left[card.id] = Reason("broken_card", detail=str(card.problem))
        elif card.id in taken:
            left[card.id] = Reason("in_mission", detail=taken[card.id])
    kept = {card.id: card for card in cards if card.id not in left}
    while True:
        try:
            order = list(TopologicalSorter({key: card.needs for key, card in kept.items()}).static_order())
            break
        except CycleError as cycle:
            for key in set(cycle.args[1]):
                left[key] = Reason("need_cycle", tuple(cycle.args[1]))
                del kept[key]
    for key in filter(kept.__contains__, order):
        unmet = (_unmet(need, store, repository) for need in kept[key].needs if need not in kept)
        if reason := next(filter(None, unmet), None):
            left[key] = reason
            del kept[key]
    return tuple(map(sent_card, kept.values())), tuple(LeftOut(key, reason) for key, reason in left.items())


def _unmet(need: str, store: Store, repository: Repository) -> Reason | None:
    card = store.card(need) if "/" not in need and store.path(need).is_file() else None
    done = {column.id for column in store.board().columns if column.role == "done"}
    if card is None or card.problem or card.column not in done:
        return Reason("need_not_done", (need,))
    if (commit := card.progress.get("commit")) and not repository.contains("HEAD", str(commit)):
        return Reason("need_not_in_base", (need,), str(card.progress.get("branch", commit)))
    return None
