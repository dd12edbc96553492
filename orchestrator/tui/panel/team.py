"""A launched mission at a glance: who works on what, what is in trouble, what waits and what is done."""

from collections.abc import Sequence

from kanban.model.text import one_line
from orchestrator.base.i18n import _
from orchestrator.mission import budgets
from orchestrator.mission.queue import in_queue_order
from orchestrator.mission.reasons import Reason
from orchestrator.mission.state import Agent, Mission, Task
from orchestrator.mission.statuses import SETTLED
from orchestrator.tui.panel.sheets import Sheet, TaskRows, closing, left_out, status_line, task_title
from orchestrator.tui.widgets.page import Paragraph, Span, keyed, say, sections, titled
from orchestrator.tui.widgets.selection import agent_key, task_key
from orchestrator.views import progress, words
from orchestrator.views.cards.badges import TONES, status_label
from orchestrator.views.reasons import explain

_BAR_CELLS = 16
_STEP_LOOKS = {"done": ("✓", "good"), "running": ("●", "active"), "pending": ("○", "muted")}
_INDENT = ("  ", "plain")


def team_sheet(mission: Mission, forecast: Sequence[Paragraph], warning: Reason | None, rows: TaskRows) -> Sheet:
    def listed(title: str, tasks: Sequence[Task]) -> list[Paragraph]:
        return titled(title, [row for task in tasks for row in rows.of(task, mission)])

    at_work = mission.having("running", "paused")
    working = {task.agent for task in at_work}
    others = [agent for agent in mission.agents.values() if agent.name not in working]
    return Sheet(
        sections(
            [say(explain(mission.reason), "warning")] if mission.reason else [],
            [say(red, "warning")] if (red := progress.red_base(mission)) else [],
            titled(
                _("The orchestrator asks (c replies):"), [say(mission.question, "warning")] if mission.question else []
            ),
            [say(explain(warning), "warning")] if warning else [],
            closing(mission) if mission.ended else [],
            listed(_("In trouble"), mission.having("blocked", "failed")),
            titled(_("At work"), sections(*(keyed(task_key(task), _at_work(task, mission)) for task in at_work))),
            listed(_("To merge"), mission.having("review")),
            listed(_("Queue"), in_queue_order(mission)),
            forecast,
            listed(_("Over"), mission.having(*SETTLED)),
            titled(_("Agents") if mission.ended else _("Free agents"), [_free(agent, mission) for agent in others]),
            left_out(mission),
        ),
        footing=f"{mission.branch} · {_settings(mission)}",
    )


def _settings(mission: Mission) -> str:
    agents = _("agents: {busy} of {most}").format(busy=len(mission.busy_agents), most=mission.settings.agents)
    router = _("router on") if mission.settings.router else _("router off")
    return f"{agents} · {router}"


def listed_rows(task: Task, mission: Mission) -> list[Paragraph]:
    doing = progress.doing(task, mission) or "\n".join(report.summary.strip() for report in task.reports)
    why = [say(doing, "error" if task.status in ("blocked", "failed") else "muted", "  ")] if doing else []
    return [status_line(task, mission), *why]


def _at_work(task: Task, mission: Mission) -> list[Paragraph]:
    agent, tone = mission.agents[task.agent or ""], TONES[task.status]
    facts = f"  {agent.group or _('generalist')} · {mission.model_of(task)} · {words.spending(agent.usage)}"
    state = "" if task.status == "running" else f"  {status_label(task.status, mission)}"
    rows = [
        Paragraph(
            ((words.placed(agent.name, task), "label"), (state, tone), (facts, "muted")),
            (f"{words.SIGNS[task.status]} ", tone),
        ),
        Paragraph(task_title(task), _INDENT),
        Paragraph(_budget_bar(task, mission), _INDENT),
    ]
    if task.attempt.steps:
        rows.append(Paragraph(_timeline(task), _INDENT))
    if (task.reason or not task.attempt.steps) and (doing := progress.doing(task, mission)):
        rows.append(say(doing, "warning" if task.reason else "muted", "  "))
    return rows


def _budget_bar(task: Task, mission: Mission) -> tuple[Span, ...]:
    spent, allowed = budgets.seconds_spent(task, mission), budgets.minutes_allowed(task) * 60
    tone, verdict = (("active", ""), ("warning", _("over its budget")), ("error", _("over twice its budget")))[
        task.overruns
    ]
    full = min(_BAR_CELLS, round(_BAR_CELLS * spent / allowed))
    return (
        ("━" * full, tone),
        ("─" * (_BAR_CELLS - full), "frame"),
        (f"  {words.clock(spent)} / {words.clock(allowed)}  ", "muted"),
        (verdict, tone),
    )


def _timeline(task: Task) -> tuple[Span, ...]:
    spans: list[Span] = []
    for step in task.attempt.steps:
        sign, tone = _STEP_LOOKS[step.status]
        at = "" if step.seconds is None else f" {words.clock(step.seconds)}"
        title = (one_line(step.title), "plain" if step.status == "running" else "muted")
        spans += [(" ─ ", "frame"), (f"{sign} ", tone), title, (at, "muted")]
    return tuple(spans[1:])


def _free(agent: Agent, mission: Mission) -> Paragraph:
    time = words.clock(budgets.agent_seconds(agent, mission))
    facts = f"  {agent.group or _('generalist')} · {time} · {words.spending(agent.usage)}"
    return Paragraph(((agent.name, "label"), (facts, "muted")), ("· ", "muted"), key=agent_key(agent))
