"""The messages that the runner writes to models. Their standing instructions are in agents/."""

from collections import Counter
from collections.abc import Sequence
from math import exp
from pathlib import Path

import msgspec

from kanban.model.cards import Card
from orchestrator.base.sent_cards import attached_files
from orchestrator.forecast.fitting import shift_for
from orchestrator.forecast.learning import little_history
from orchestrator.mission.brief import ANSWER_TOKENS, Brief, Calibration, SentCard
from orchestrator.mission.budgets import minutes_allowed
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Mission, Notice, Task
from orchestrator.runner.sessions.surroundings import surroundings
from orchestrator.specialists.roster import contract
from orchestrator.views import as_json
from orchestrator.views.reasons import explain
from orchestrator.workspace.worktrees.worktree import Worktree

REPORT_REMINDER = (
    "You have not called `report`. Finish and commit, then call it; if you cannot, report blocked or failed."
)
_MANY_CARDS = 50
_MOST_FILES, _MOST_FOLDERS = 150, 60
_MOST_LESSONS = 10
_WITH_REPORT = (
    Code.REPORTED_DONE,
    Code.REPORTED_BLOCKED,
    Code.REPORTED_FAILED,
    Code.NO_CHANGES,
    Code.NO_CHANGES_UNCOMMITTED,
)
_LANGUAGES = {"fr": "French", "en": "English"}


def system_prompt(instructions: str, language: str) -> str:
    return f"{contract()}\n{instructions}\n\nThe user reads {_LANGUAGES[language]}."


def _subfolder(mission: Mission, top: Path) -> str:
    folder = Path(mission.brief.root).relative_to(top)
    return f" The project is in the repository's folder {folder}." if folder.parts else ""


def cards_of(mission: Mission, task: Task) -> list[SentCard]:
    return [card for card in mission.brief.cards if card.id in task.spec.cards]


def card_text(card: SentCard, brief: Brief, *, told: bool = False) -> str:
    """Empty if there is nothing to say. `told` leaves out the description and the checklist."""
    found = attached_files(brief, [card])
    parts = [] if told else [card.description.strip(), "\n".join(f"- [ ] {item}" for item in card.checklist)]
    parts += [f"Comment, which may correct the above:\n{comment}" for comment in card.comments]
    parts += [f"Attached, to open with Read unless it is shown here: {path}" for path in found]
    parts += ["Some attachments are missing from the board's folder."] * (len(found) < len(set(card.attachments)))
    return "\n\n".join([f"## Card: {card.title}", *filter(None, parts)]) if any(parts) else ""


def first_message_of_task(mission: Mission, task: Task, worktree: Worktree, top: Path) -> str:
    settings = mission.settings
    facts = [
        f"You are {task.agent}. Your worktree is {worktree.path}, on a branch of your own made from {mission.branch}."
        + _subfolder(mission, top),
        *surroundings(mission, task, worktree.scratch),
        f"You have about {minutes_allowed(task):g} minutes.",
        f"Your work is merged only if `{settings.check}` passes." if settings.check else "",
        f"You are expected to change: {', '.join(task.spec.files)}." if task.spec.files else "",
        "Commit with `git commit`, then call `report`.",
    ]
    cards = [
        text for card in cards_of(mission, task) if (text := card_text(card, mission.brief, told=mission.brief.offline))
    ]
    background = ["# The user's cards, which the result must also satisfy", *cards] if cards else []
    setting = "\n".join(f"- {fact}" for fact in facts if fact)
    return "\n\n".join(
        [
            f"# Task: {task.spec.title}",
            task.spec.instruction,
            *filter(None, [task.background]),
            *background,
            "# Setting",
            setting,
        ]
    )


def first_message_of_mission(mission: Mission, top: Path, files: Sequence[str]) -> str:
    facts = {key: value for key, value in as_json.brief_view(mission).items() if value}
    parts = [f"Plan the mission {mission.name}.{_subfolder(mission, top)}", _json(facts)]
    if 0 < len(files) <= _MOST_FILES:
        parts.append(f"The repository's files: {', '.join(files)}")
    elif files:
        sizes = Counter("/".join(path.split("/")[:-1][:2]) or "." for path in files).most_common(_MOST_FOLDERS)
        parts.append(
            f"The repository's main folders: {', '.join(f'{name} ({count} files)' for name, count in sorted(sizes))}"
        )
    if attached := attached_files(mission.brief, mission.brief.cards):
        parts.append(
            "The cards' attachments, in order, to open with Read unless they are shown here:\n" + "\n".join(attached)
        )
    if (cards := len(mission.brief.cards)) > _MANY_CARDS:
        parts.append(
            f"A plan cannot be sent in pieces, and one answer holds {ANSWER_TOKENS} tokens, thinking included: about "
            f"{ANSWER_TOKENS // cards} for each card. Join cards into fewer tasks, and keep instructions short. "
            "Each agent is given its cards' own words."
        )
    return "\n\n".join([*parts, _lessons(mission.brief.calibration)])


def _lessons(past: Calibration) -> str:
    if not past.tasks:
        return "This repository has no past mission to learn from, so the forecast's range will be wide."
    caution = " That is little history: take it as a hint." if little_history(past) else ""
    lines = [
        f"Lessons from this repository's past missions ({past.missions}, with {past.tasks} tasks done).{caution}",
        f"- All: {exp(past.time.shift):.2g} times the planned minutes, {past.first_try['']:.0%} right first time.",
    ]
    named = [trait for trait in past.time.by_trait if not trait.endswith(":")]
    for trait in sorted(named, key=lambda trait: (not trait.startswith("level"), trait))[:_MOST_LESSONS]:
        ratio = exp(shift_for(past.time, [trait]))
        lines.append(f"- {trait.replace(':', ' ', 1)}: {ratio:.2g} times, {past.first_try[trait]:.0%}.")
    lines.append("The forecast applies these ratios itself, so estimate as usual. Use them to choose levels and sizes.")
    return "\n".join(lines)


def question_message(question: str, card: Card | None) -> str:
    if card is None:
        return question
    facts = f"id: {card.id}; column: {card.column}; labels: {', '.join(card.labels)}; needs: {', '.join(card.needs)}"
    checklist = "\n".join(f"- [{'x' if item.done else ' '}] {item.text}" for item in card.checklist)
    comments = (f"Comment: {comment.text}" for comment in card.comments)
    progress = f"Progress: {_json(dict(card.progress))}" if card.progress else ""
    parts = [question, f"# The card it is about: {card.title}", facts, card.description, checklist, *comments, progress]
    return "\n\n".join(filter(None, parts))


def news(mission: Mission) -> str:
    """All that happened since the orchestrator's last turn."""
    said = [notice.what.detail for notice in mission.turn if notice.what.code == Code.USER_SAYS]
    reported = {notice.task for notice in mission.turn if notice.what.code == Code.REPORTED_DONE}
    events = [
        _event(notice, mission)
        for notice in mission.turn
        if notice.what.code not in (Code.USER_SAYS, Code.PLAN_ASKED)
        and not (notice.what.code == Code.MERGED and notice.task in reported)  # Its report says so.
    ]
    parts = ["Events since your last turn:\n" + "\n".join(events)] if events else []
    parts += [f"The user says:\n{message}" for message in said]
    return "\n\n".join(parts) or "Read what you need, then call propose_plan."


def _event(notice: Notice, mission: Mission) -> str:
    event: as_json.Json = {"event": notice.what.code, "task": notice.task, "message": explain(notice.what)}
    if task := mission.tasks.get(notice.task or ""):
        event |= {"agent": task.agent, "status": task.status}
        if task.status == "merged" and mission.settings.check:
            event["check"] = "passed only on a retry" if task.flaky else "passed"
        if notice.what.code in _WITH_REPORT:
            view = as_json.task_view(task, mission)
            event |= {
                "report": task.account if task.report and task.report.status == "done" else task.report,
                "warning": view["reason"] if task.status == "review" else None,
            }
        if notice.what.code == Code.REPORTED_DONE and task.work:
            event |= {"files": task.work.files, "more_files": task.work.more_files or None}
    return _json({key: value for key, value in event.items() if value is not None})


def _json(data: as_json.Json) -> str:
    return msgspec.json.encode(data).decode()
