"""What waits for the user, in words: what it is, and the command that deals with it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.journal.standing import SELF_ENDING_PAUSES, Standing
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.waiting import Kind, Wait
from orchestrator.views import autopilot, plan, progress, words
from orchestrator.views.advice import some
from orchestrator.views.reasons import explain, named


@dataclass(frozen=True)
class Item:
    """Its fields are those of `inbox --json`."""

    kind: Kind
    mission: str | None  # None for the autopilot's own.
    task: str | None
    cards: tuple[str, ...]
    title: str
    message: str
    command: str


def kind_name(kind: Kind) -> str:
    return {
        "question": _("Question"),
        "approval": _("Approval"),
        "held": _("Held"),
        "failure": _("Failure"),
        "paused": _("Paused"),
        "consent": _("Consent"),
        "plan": _("Plan"),
        "result": _("Result"),
    }[kind]


def item_of(wait: Wait, mission: Mission) -> Item:
    if wait.task:
        task = mission.tasks[wait.task]
        message, command = _of_task(wait, task, mission)
        title, cards = task.spec.title, task.spec.cards
    else:
        message, command = _of_mission(wait, mission)
        title, cards = mission_title(mission), tuple(mission.origins)
    return Item(wait.kind, mission.name, wait.task, cards, one_line(title), message, shlex.join(["pupitre", *command]))


def of_autopilot(standing: Standing, titles: Mapping[str, str]) -> list[Item]:
    items = [
        Item(
            "consent",
            None,
            None,
            (card,),
            one_line(titles.get(card, card)),
            autopilot.needs_consent(),
            shlex.join(["pupitre", *words.board_option(standing.board), "autopilot", "--accept", card]),
        )
        for card in standing.unapproved
    ]
    if standing.paused and standing.paused.code not in SELF_ENDING_PAUSES:
        items.append(
            Item("paused", None, None, (), _("Autopilot"), explain(standing.paused), autopilot.how_to_go_on(standing))
        )
    return items


def mission_title(mission: Mission) -> str:
    return mission.brief.objective or some([card.title for card in mission.brief.cards]) or mission.name


def _of_task(wait: Wait, task: Task, mission: Mission) -> tuple[str, list[str]]:
    name = ["--name", mission.name]
    if approval := task.attempt.approval:
        message = _("{agent} wants to run:").format(agent=task.agent) + f" {approval.command}"
        return message, ["mission", "approve", str(task.agent), "--request", str(approval.request), *name]
    if task.question:
        message = _("{agent} asks: {question}").format(agent=task.agent, question=words.question(task.question))
        return message, progress.answer_command(task, mission)
    if task.held_findings:
        message = "\n".join([_("Held for you:"), *named(task.held_findings)])
        return message, ["mission", "approve", task.id, "--request", str(task.held_request), *name]
    message = explain(wait.reason) if wait.reason else words.status_name(task.status)
    if task.status == "paused":
        return message, ["mission", "write", str(task.agent), "TEXT", *name]
    return message, ["mission", "reassign", task.id, *name]


def _of_mission(wait: Wait, mission: Mission) -> tuple[str, list[str]]:
    if wait.kind == "question":
        return f"{_('The orchestrator asks:')} {mission.question}", ["chat", mission.name, "--message", "TEXT"]
    if wait.kind == "plan":
        return _("Waits for your green light: {totals}").format(totals=plan.totals(mission)), ["launch", mission.name]
    if wait.kind == "result":
        how = ["--pr"] if mission.has_result and mission.pull_request else []
        return progress.outcome(mission), ["land" if mission.has_result else "status", mission.name, *how]
    assert wait.reason is not None
    verb = "stop" if wait.reason.code == Code.RUNNER_SILENT else "resume"
    cap = ["--max-cost", "N"] * (wait.reason.code in (Code.COST_CAP, Code.AUTOPILOT_SPENT))
    return explain(wait.reason), ["mission", verb, *cap, "--name", mission.name]
