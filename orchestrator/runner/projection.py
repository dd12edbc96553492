"""What a card's file should say, given the mission. The runner writes it; the TUI draws it when the file lags."""

from typing import Any

from kanban.boards import Board
from kanban.cards import Card, Check
from orchestrator.mission.brief import Reason
from orchestrator.mission.standing import Standing
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.statuses import SETTLED
from orchestrator.reasons import explain

_TEXT_CHARACTERS = 4000
_REPAIRED = ("check_failed", "review_rejected", "conflict")


def current_step(task: Task) -> str | None:
    for wanted in ("running", "pending"):
        found = [(number, step) for number, step in enumerate(task.steps, 1) if step.status == wanted]
        if found:
            number, step = found[-1] if wanted == "running" else found[0]
            return f"{number}/{len(task.steps)} {step.title}"
    return f"{len(task.steps)}/{len(task.steps)} {task.steps[-1].title}" if task.steps else None


def _live_warning(task: Task) -> Reason | None:
    """What to know of a task that nothing has stopped."""
    if task.status not in ("running", "queued"):
        return None
    for other, files in task.overlaps.items():
        return Reason("would_conflict", files, other)
    return Reason(f"repairs_{task.rejection.code}") if task.rejection and task.rejection.code in _REPAIRED else None


def why(task: Task, reason: Reason | None) -> str:
    return " ".join(explain(each) for each in (_live_warning(task), reason) if each)


def _is_ours(card: Card, mission: Mission) -> bool:
    launched_at = mission.launch.at if mission.launch else None
    return (card.progress.get("mission"), card.progress.get("launched_at")) == (mission.name, launched_at)


def moved_by_user(card: Card, mission: Mission) -> bool:
    """A stash or a reset takes the column and the progress back together. Only a person parts them."""
    return _is_ours(card, mission) and card.progress.get("column", card.column) != card.column


def is_outdated(card: Card, mission: Mission, standing: Standing) -> bool:
    return _is_ours(card, mission) and card.progress.get("status") != standing.status


def projected(card: Card, mission: Mission, standing: Standing, board: Board, origin: str) -> dict[str, Any]:
    """The card's column and progress; nothing if a later mission has taken the card."""
    launch = mission.launch
    if launch is None or str(card.progress.get("launched_at", "")) > launch.at:
        return {}
    ours = _is_ours(card, mission)
    moved = card.id in mission.moved_cards or moved_by_user(card, mission) or (ours and "moved" in card.progress)
    # Asking for changes, or discarding, is the user's latest word on where the card belongs.
    if standing.reason and standing.reason.code in ("discarded", "awaits_green_light"):
        moved = moved and card.progress.get("status") == standing.status and "commit" not in card.progress
    column = card.column
    if not moved and standing.role is None and any(known.id == origin for known in board.columns):
        column = origin
    elif not moved and standing.role and (target := board.with_role(standing.role)):
        column = target.id
    reports = [task.report for task in standing.tasks if task.report and task.status not in ("running", "queued")]
    merged = [task for task in standing.tasks if task.merge_commit and not mission.discarded]
    progress = {
        "mission": mission.name,
        "status": standing.status,
        "agent": standing.task.agent if standing.status != "queued" else None,
        "step": current_step(standing.task) if standing.status in ("running", "paused") else None,
        "reason": why(standing.task, standing.reason),
        "summary": "\n\n".join(report.summary for report in reports),
        "review": "\n\n".join(task.review for task in merged if task.review),
        "manual_checks": [check[:_TEXT_CHARACTERS] for report in reports for check in report.manual_checks][:50],
        "checked": [check for report in reports for check in report.manual_checks if check in mission.ticked],
        "branch": mission.branch if merged else None,
        "commit": max(merged, key=lambda task: task.merge_order).merge_commit if merged else None,
        "notice": mission.brief.notice,
        "launched_by": launch.by,
        "launched_at": launch.at,
        "from": origin,
        "column": column,
        "moved": moved,
        "ended": mission.ended and standing.status not in SETTLED,
    }
    kept = {
        key: value[:_TEXT_CHARACTERS] if isinstance(value, str) else value for key, value in progress.items() if value
    }
    met = [item for task in merged for owner, item in task.met if owner == card.id]
    # Each is ticked once, so that the user may untick it.
    fresh = set(met) - set(card.progress.get("ticked", ()) if ours else ())
    ticks = [Check(item.text, item.done or item.text in fresh) for item in card.checklist]
    return {"column": column, "progress": kept | ({"ticked": met} if met else {})} | (
        {"checklist": ticks} if fresh else {}
    )
