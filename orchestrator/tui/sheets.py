"""What the mission screen says at each phase: the main matter, and an aside that a wide screen sets beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kanban.text import one_line
from orchestrator.config import Config
from orchestrator.display import plan, progress, words
from orchestrator.i18n import _
from orchestrator.mission.brief import Reason
from orchestrator.mission.state import Mission, Task
from orchestrator.reasons import explain
from orchestrator.runner.output import PREFIXES
from orchestrator.runtimes.protocol import Output
from orchestrator.tui.badges import TONES, status_label
from orchestrator.tui.page import Paragraph, say, sections, titled

_OUTPUT_TONES = {"text": "plain", "thinking": "muted", "tool": "label", "note": "warning"}


@dataclass(frozen=True)
class Sheet:
    main: list[Paragraph]
    aside: list[Paragraph] = field(default_factory=list)
    footing: str = ""


def planning_sheet(mission: Mission, output: Sequence[Output]) -> Sheet:
    said = [
        say(piece.text.strip(), _OUTPUT_TONES[piece.kind], PREFIXES[piece.kind])
        for piece in output
        if piece.kind in _OUTPUT_TONES
    ]
    if mission.reason or (mission.parked and mission.turns):
        state = say(explain(mission.reason or Reason("no_plan_yet")), "warning")
    else:
        state = say(_("The orchestrator is planning…") if mission.turns else _("Waking the orchestrator…"), "active")
    brief = mission.brief
    asked = titled(_("Objective"), [say(brief.objective)] if brief.objective else [])
    cards = titled(_("Cards sent"), [say(one_line(card.title), "muted", "· ") for card in brief.cards])
    return Sheet(sections(asked, cards, said, [state]), footing=_("Nothing starts before your green light."))


def plan_sheet(mission: Mission, config: Config) -> Sheet:
    starts = plan.starts(mission)
    titles = {card.id: one_line(card.title) for card in mission.brief.cards}
    heading = _("Plan {name}, revision {revision}").format(name=mission.name, revision=mission.revision)
    terms = plan.terms(mission, config)
    width = max(len(label) for label, _value in terms) + 2
    return Sheet(
        sections(
            titled(heading, [say(mission.summary.strip())]),
            _left_out(mission),
            *(_proposed(task, mission, starts[task.id], titles) for task in mission.tasks.values()),
            titled(_("Removed since the previous plan:"), [say(title, lead="· ") for title in mission.removed]),
        ),
        titled(_("What you approve"), [say(value, lead=label.ljust(width)) for label, value in terms]),
        plan.totals(mission),
    )


def _proposed(task: Task, mission: Mission, start: str, titles: dict[str, str]) -> list[Paragraph]:
    number = f"{task.number:>{len(str(len(mission.tasks)))}}. "
    margin = " " * len(number)
    at_once = start == _("Starts at once.")
    cards = ", ".join(titles.get(card, card) for card in task.spec.cards)
    return [
        Paragraph(_title(task), (number, "active")),
        say(plan.task_facts(task, mission), "label", margin),
        say(start, "good" if at_once else "warning", f"{margin}{words.SIGNS['running' if at_once else 'queued']} "),
        *([say(_("Cards: {ids}").format(ids=cards), "muted", margin)] if cards else []),
        Paragraph(((task.spec.instruction.strip(), "plain"),), (f"{margin}│ ", "frame"), bar=True),
    ]


def _title(task: Task) -> tuple[tuple[str, str], ...]:
    mark = f"  ({words.mark_name(task)})" if task.mark else ""
    return (one_line(task.spec.title), "strong"), (f"  {one_line(task.id)}", "muted"), (mark, "warning")


def _left_out(mission: Mission) -> list[Paragraph]:
    return titled(_("Left out:"), [say(line, "warning", "· ") for line in plan.left_out(mission)])


def progress_sheet(mission: Mission) -> Sheet:
    labels = {task.id: status_label(task.status, mission) for task in mission.tasks.values()}
    width = max([10, *map(len, labels.values())]) + 2
    tasks = [row for task in mission.tasks.values() for row in _at_work(task, mission, labels[task.id].ljust(width))]
    why = [say(explain(mission.reason), "warning")] if mission.reason else []
    if mission.ended:
        return Sheet(sections(why, _closing(mission), _left_out(mission)), titled(_("Tasks"), tasks), mission.branch)
    return Sheet(sections(why, titled(_("Tasks"), tasks), _left_out(mission)), footing=mission.branch)


def _at_work(task: Task, mission: Mission, label: str) -> list[Paragraph]:
    tone = TONES.get(task.status, "plain")
    state = f"{words.SIGNS[task.status]} {label}"
    doing = progress.doing(task, mission) or (task.report.summary.strip() if task.report else "")
    return [
        Paragraph((*_title(task), (f"  {words.who(task)}", "label")), (state, tone)),
        *([say(doing, tone if tone in ("warning", "error") else "muted", " " * len(state))] if doing else []),
    ]


def _closing(mission: Mission) -> list[Paragraph]:
    checks = [check for task in mission.having("merged") if task.report for check in task.report.manual_checks]
    commands = [say(command, "active", "  ") for command in progress.merge_commands(mission)]
    receipt = progress.receipt(mission)
    return sections(
        titled(_("Summary"), [say(progress.closing_summary(mission).strip())]),
        titled(_("To take the work, once you have reviewed it:"), commands),
        [say(receipt, "warning" if mission.receipt else "good")] if receipt else [],
        titled(_("To check by hand:"), [say(check, lead="□ ") for check in checks]),
    )
