"""What a card's file should say, given the mission. The runner writes it; the TUI draws it when the file lags."""

from typing import Any

from kanban.model.boards import Board
from kanban.model.cards import Card, Check
from orchestrator.mission.card_status import CardStatus
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.statuses import SETTLED
from orchestrator.views.reasons import named
from orchestrator.views.words import current_step, why

_TEXT_CHARACTERS = 4000


def _is_ours(card: Card, mission: Mission) -> bool:
    launched_at = mission.launch.at if mission.launch else None
    return (card.progress.get("mission"), card.progress.get("launched_at")) == (mission.name, launched_at)


def _merged(card_status: CardStatus, mission: Mission) -> list[Task]:
    return [] if mission.discarded else [task for task in card_status.tasks if task.merge_commit]


def moved_by_user(card: Card, mission: Mission) -> bool:
    """A stash or a reset takes the column and the progress back together. Only a person parts them."""
    return _is_ours(card, mission) and card.progress.get("column", card.column) != card.column


def is_outdated(card: Card, mission: Mission, card_status: CardStatus) -> bool:
    due = (card_status.status, _pull_request(mission, _merged(card_status, mission)).get("pull_request_state"))
    return _is_ours(card, mission) and (card.progress.get("status"), card.progress.get("pull_request_state")) != due


def mission_inputs(mission: Mission, card: Card) -> object:
    """All that `projected` reads of the mission and that can change, for callers that cache its result."""
    moved = card.id in mission.moved_cards
    return mission.launch, mission.ended, mission.discarded, mission.ticked, mission.pull_request, moved


def projected(card: Card, mission: Mission, card_status: CardStatus, board: Board, origin: str) -> dict[str, Any]:
    """The card's column, progress and checklist; nothing if a later mission has taken the card."""
    launch = mission.launch
    if launch is None or str(card.progress.get("launched_at", "")) > launch.at:
        return {}
    moved = _move_stands(card, mission, card_status)
    column = card.column if moved else _column(card_status, board, origin) or card.column
    merged = _merged(card_status, mission)
    met = [item for task in merged for owner, item in task.met if owner == card.id]
    progress = {
        "mission": mission.name,
        **_activity(card_status),
        **_results(card_status, mission, merged),
        **_pull_request(mission, merged),
        "notice": mission.brief.notice,
        "launched_by": launch.by,
        "launched_at": launch.at,
        "from": origin,
        "column": column,
        "moved": moved,
        "ended": mission.ended and card_status.status not in SETTLED,
        "ticked": met,
    }
    kept = {
        key: value[:_TEXT_CHARACTERS] if isinstance(value, str) else value for key, value in progress.items() if value
    }
    return {"column": column, "progress": kept} | _checklist(card, mission, met)


def _move_stands(card: Card, mission: Mission, card_status: CardStatus) -> bool:
    noted = _is_ours(card, mission) and "moved" in card.progress
    moved = card.id in mission.moved_cards or moved_by_user(card, mission) or noted
    # Asking for changes, or discarding, is the user's latest word on where the card belongs.
    if card_status.reason and card_status.reason.code in (Code.DISCARDED, Code.REVERTED, Code.AWAITS_GREEN_LIGHT):
        return moved and card.progress.get("status") == card_status.status and "commit" not in card.progress
    return moved


def _column(card_status: CardStatus, board: Board, origin: str) -> str | None:
    """None if the board has no such column."""
    if card_status.role is None:
        return origin if any(column.id == origin for column in board.columns) else None
    target = board.with_role(card_status.role)
    return target.id if target else None


def _activity(card_status: CardStatus) -> dict[str, Any]:
    status, task = card_status.status, card_status.task
    return {
        "status": status,
        "agent": task.agent if status != "queued" else None,
        "step": current_step(task) if status in ("running", "paused") else None,
        "reason": why(task, card_status.reason),
        "question": task.question.summary if task.question else None,
        "options": [option[:_TEXT_CHARACTERS] for option in task.question.options] if task.question else None,
        "answers": "\n\n".join(
            f"{each.question}\n→ {each.answer}" for found in card_status.tasks for each in found.exchanges
        ),
    }


def _results(card_status: CardStatus, mission: Mission, merged: list[Task]) -> dict[str, Any]:
    stopped = [task for task in card_status.tasks if task.status not in ("running", "queued")]
    reports = [report for task in stopped for report in task.reports]
    checks = [check for report in reports for check in report.manual_checks]
    return {
        "summary": "\n\n".join(report.summary for report in reports),
        "review": "\n\n".join(task.review for task in merged if task.review),
        "accepted": named([each for task in merged for each in task.accepted], 50),
        "manual_checks": [check[:_TEXT_CHARACTERS] for check in checks[:50]],
        "checked": [check for check in checks if check in mission.ticked],
        "branch": mission.branch if merged else None,
        "commit": max(merged, key=lambda task: task.merge_order).merge_commit if merged else None,
    }


def _pull_request(mission: Mission, merged: list[Task]) -> dict[str, Any]:
    if not (known := mission.pull_request) or not merged:
        return {}
    if all(task.merge_order <= known.merges for task in merged):
        return {"pull_request": known.url, "pull_request_state": known.state}
    return {"pull_request": known.url, "pull_request_state": "behind"} if known.state == "open" else {}


def _checklist(card: Card, mission: Mission, met: list[str]) -> dict[str, Any]:
    """Each item that the reviewer saw met is ticked once, so that the user may untick it."""
    fresh = set(met) - set(card.progress.get("ticked", ()) if _is_ours(card, mission) else ())
    return (
        {"checklist": [Check(item.text, item.done or item.text in fresh) for item in card.checklist]} if fresh else {}
    )
