"""The plan, the reports and the log, as the panel sets them out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.mission.actions import Action, available
from orchestrator.mission.queue import reason_of
from orchestrator.mission.reasons import Reason
from orchestrator.mission.state import Mission, Task
from orchestrator.service import inspecting
from orchestrator.tui.widgets.page import Paragraph, keyed, say, sections, titled
from orchestrator.tui.widgets.selection import task_key
from orchestrator.views import plan, progress, words
from orchestrator.views.cards.badges import TONES, status_label
from orchestrator.views.reasons import explain
from orchestrator.views.result.pull_requests import standing
from orchestrator.views.spending import spending_rows


@dataclass(frozen=True)
class Sheet:
    """The main matter, and an aside that a wide screen sets beside it."""

    main: list[Paragraph]
    aside: list[Paragraph] = field(default_factory=list)
    footing: str = ""


class TaskRows:
    """Each task's rows, made again only when it has changed: from one drawing to the next, few have."""

    def __init__(self, make: Callable[[Task, Mission], list[Paragraph]]) -> None:
        self._make = make
        self._made: dict[str, tuple[object, list[Paragraph]]] = {}

    def of(self, task: Task, mission: Mission) -> list[Paragraph]:
        # All that `make` may read of the mission, and that can change.
        grounds = (task, reason_of(task, mission), mission.phase, mission.delay, mission.ticked)
        made = self._made.get(task.id)
        if made is None or made[0] != grounds:
            made = self._made[task.id] = (grounds, keyed(task_key(task), self._make(task, mission)))
        return made[1]


def plan_sheet(mission: Mission, above: Sequence[Paragraph], below: Sequence[Paragraph]) -> Sheet:
    """With the parts of its forecast that go above and below the tasks."""
    waits = plan.waits(mission)
    titles = {card.id: one_line(card.title) for card in mission.brief.cards}
    terms = inspecting.terms(mission)
    width = max(len(label) for label, _value in terms) + 2
    return Sheet(
        sections(
            titled(plan.heading(mission), [say(mission.summary.strip())]),
            left_out(mission),
            above,
            *(keyed(task_key(t), _proposed(t, mission, waits[t.id], titles)) for t in mission.having("proposed")),
            titled(_("Removed since the previous plan:"), [say(title, lead="· ") for title in mission.removed]),
            below,
        ),
        titled(_("What you approve"), [say(value, lead=label.ljust(width)) for label, value in terms]),
        plan.totals(mission),
    )


def past_plan(mission: Mission) -> list[Paragraph]:
    tasks = (
        [
            status_line(task, mission),
            say(plan.task_facts(task, mission), "label", "  "),
            say(task.spec.instruction.strip(), lead="  "),
        ]
        for task in mission.tasks.values()
    )
    notice = [say(mission.brief.notice, "warning")] if mission.brief.notice else []
    return sections(notice, titled(f"{plan.heading(mission)} (esc)", [say(mission.summary.strip())]), *tasks)


def _proposed(task: Task, mission: Mission, wait: Reason | None, titles: dict[str, str]) -> list[Paragraph]:
    number = f"{task.number:>{len(str(len(mission.tasks)))}}. "
    margin = " " * len(number)
    cards = ", ".join(titles.get(card, card) for card in task.spec.cards)
    return [
        Paragraph(task_title(task), (number, "active")),
        say(plan.task_facts(task, mission), "label", margin),
        say(
            plan.start(wait), "warning" if wait else "good", f"{margin}{words.SIGNS['queued' if wait else 'running']} "
        ),
        *([say(_("Cards: {ids}").format(ids=cards), "muted", margin)] if cards else []),
        Paragraph(((task.spec.instruction.strip(), "plain"),), (f"{margin}│ ", "frame"), bar=True),
    ]


def task_title(task: Task) -> tuple[tuple[str, str], ...]:
    mark = f"  ({words.mark_name(task)})" if task.mark else ""
    return (one_line(task.spec.title), "strong"), (f"  {one_line(task.id)}", "muted"), (mark, "warning")


def left_out(mission: Mission) -> list[Paragraph]:
    return titled(_("Left out:"), [say(line, "warning", "· ") for line in plan.left_out(mission)])


def status_line(task: Task, mission: Mission) -> Paragraph:
    tone = TONES.get(task.status, "plain")
    facts = ((f"  {words.who(task)}", "label"), (f"  {status_label(task.status, mission)}", tone))
    return Paragraph((*task_title(task), *facts), (f"{words.SIGNS[task.status]} ", tone))


def reports_sheet(mission: Mission, rows: TaskRows) -> Sheet:
    reports = [rows.of(task, mission) for task in mission.tasks.values() if task.report]
    spending = [
        titled(title, [say(f"{name}  {cost}") for name, cost in rows]) for title, rows in spending_rows(mission)
    ]
    none_yet = [say(_("No agent has reported yet."), "muted")]
    return Sheet(sections(*reports or [none_yet], *spending), footing=mission.branch)


def report_rows(task: Task, mission: Mission) -> list[Paragraph]:
    assert task.report
    said = {"done": _("Reported done"), "blocked": _("Reported blocked"), "failed": _("Reported failed")}
    rows = [status_line(task, mission)]
    for exchange in task.exchanges:
        rows += [say(exchange.question, "muted", "  ? "), say(exchange.answer, "muted", "  → ")]
    for report in task.reports:
        spans = ((said[report.status] + " · ", "muted"), (report.summary.strip(), "plain"))
        rows.append(Paragraph(spans, ("  ", "plain")))
    if task.reason and task.reason.detail != task.report.summary:
        rows.append(say(explain(task.reason), "warning", "  "))
    rows += [say(line, "warning", "  ") for line in words.accepted(task)]
    if task.review:
        rows.append(say(_("Reviewer: {comment}").format(comment=task.review), "muted", "  "))
    if checks := [check for report in task.reports for check in report.manual_checks]:
        rows.append(say(_("To check by hand:"), "muted", "  "))
    return rows + [say(check, lead="  ☑ " if check in mission.ticked else "  □ ") for check in checks]


def closing(mission: Mission) -> list[Paragraph]:
    if mission.discarded or not mission.launch:
        ways = inspecting.ways_to_take(mission)
        return sections(
            [say(progress.closing_summary(mission).strip())],
            *(
                titled(title, [say(line, "active", "  ") for line in lines]) or [say(title, "warning")]
                for title, lines in ways
            ),
        )
    sound, receipt = progress.succeeded(mission) and mission.has_result, progress.receipt(mission)
    told = mission.closing_summary.strip() or (explain(mission.taken_over) if mission.taken_over else "")
    checks = progress.manual_checks(mission)
    return sections(
        [say(progress.outcome(mission), "good" if sound else "warning", "✓ " if sound else "! ")],
        _next_steps(mission),
        titled(_("Summary"), [say(told)] if told else []),
        [say(final, "error" if mission.final_failure else "plain")] if (final := progress.final_check(mission)) else [],
        [say(line, "warning") for line in words.accepted(*mission.having("merged"))],
        titled(_("To check by hand:"), [say(text, lead="☑ " if done else "□ ") for text, done in checks]),
        [say(receipt, "warning" if mission.receipt else "muted")] if receipt else [],
    )


def _next_steps(mission: Mission) -> list[Paragraph]:
    known = mission.pull_request
    link = [say(standing(known), "warning" if known.state == "closed" else "plain", "  ")] if known else []
    if inspecting.is_landed(mission) or inspecting.is_merged_upstream(mission):
        steps = [("C", _("It has landed. Clean up the worktrees"))]
    else:
        allowed = available(mission)
        offers = (
            (Action.LAND, "P", _("Land it in your branch")),
            (Action.LAND, "N", _("Open or update a pull request")),
            (Action.FEEDBACK, "f", _("Take the pull request's feedback")),
            (Action.REVISE, "E", _("Ask for changes")),
            (Action.DISCARD, "X", _("Discard the mission")),
        )
        steps = [(key, title) for action, key, title in offers if action in allowed]
    return link + [Paragraph(((f"{key}  ", "active"), (title, "strong")), ("  ", "plain")) for key, title in steps]
