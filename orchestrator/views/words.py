"""Names and figures, in the user's language."""

from textwrap import indent

from kanban.model.statuses import status_name as status_name
from kanban.model.text import one_line, printable
from orchestrator.base.i18n import _, ngettext
from orchestrator.mission.budgets import minutes_allowed
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Mission, Report, Task, Usage
from orchestrator.views.reasons import explain, named

# Each status has a sign of its own, so that none is told by colour alone.
SIGNS = {
    "proposed": "·",
    "queued": "○",
    "running": "●",
    "paused": "‖",
    "blocked": "!",
    "failed": "✗",
    "review": "◆",
    "merged": "✓",
    "unchanged": "=",
    "dropped": "–",
}
_REPAIRS = {
    Code.CHECK_FAILED: Code.REPAIRS_CHECK_FAILED,
    Code.REVIEW_REJECTED: Code.REPAIRS_REVIEW_REJECTED,
    Code.CONFLICT: Code.REPAIRS_CONFLICT,
    Code.CONTENT_REFUSED: Code.REPAIRS_CONTENT_REFUSED,
}
PLAN_ACTION = "Planifier avec l'orchestrateur"


def phase_name(mission: Mission) -> str:
    if mission.discarded:
        return _("discarded")
    return {
        "planning": _("planning"),
        "proposed": _("waiting for the green light"),
        "running": _("under way"),
        "paused": _("paused"),
        "interrupted": _("interrupted"),
        "finished": _("finished"),
        "stopped": _("stopped"),
    }[mission.phase]


def mark_name(task: Task) -> str:
    return {None: "", "new": _("new"), "changed": _("changed"), "added": _("added after the green light")}[task.mark]


def over_budget(times: int) -> str:
    return _("over its budget") if times == 1 else _("over twice its budget")


def overrun(task: Task) -> str:
    if task.overruns:
        return over_budget(task.overruns)
    return _("given {minutes} more").format(minutes=minutes(task.extra_minutes)) if task.extra_minutes else ""


def who(task: Task) -> str:
    """Its agent, else its owner, else its group."""
    return task.agent or task.spec.owner or task.spec.group or _("generalist")


def placed(name: str, task: Task) -> str:
    """With its machine, while it is on a worker."""
    return f"{name}@{task.attempt.machine}" if task.attempt.machine and task.at_work else name


def minutes(amount: float) -> str:
    return _("{minutes} min").format(minutes=f"{round(amount, 2):g}")


def clock(seconds: float) -> str:
    whole, rest = divmod(int(seconds), 60)
    return f"{whole}:{rest:02}"


def dollars(amount: float) -> str:
    return f"${amount:.3f}" if 0 < amount < 0.01 else f"${amount:.2f}"


def spending(usage: Usage) -> str:
    tokens = usage.tokens
    thousands = round(tokens / 1e3)
    amount = f"{tokens / 1e6:.1f}M" if thousands >= 1000 else f"{thousands}k" if tokens >= 1000 else str(tokens)
    cost = _("cost unknown") if usage.cost is None else dollars(usage.cost)
    return _("{tokens} tokens · {cost}").format(tokens=amount, cost=cost)


def task_count(count: int) -> str:
    return ngettext("{count} task", "{count} tasks", count).format(count=count)


def verdict(*, approved: bool) -> str:
    return _("Command approved.") if approved else _("Command refused.")


def how_to_launch(mission: Mission) -> str:
    return _("Nothing has started. To give the green light: pupitre launch {name}").format(name=mission.name)


def board_option(board: str) -> list[str]:
    """For a command that names a card or a column."""
    return [] if board == "main" else ["--board", board]


def barred(text: str) -> str:
    """A model's command or instruction, whole, with a bar so that none of its lines can pass for ours."""
    return indent(printable(text), "│ ", lambda _line: True)


def current_step(task: Task) -> str | None:
    """The last that runs; else the first that is pending; else the last."""
    if not (steps := task.attempt.steps):
        return None
    running = [number for number, step in enumerate(steps, 1) if step.status == "running"]
    pending = (number for number, step in enumerate(steps, 1) if step.status == "pending")
    number = running[-1] if running else next(pending, len(steps))
    return f"{number}/{len(steps)} {steps[number - 1].title}"


def _live_warning(task: Task) -> Reason | None:
    """What to know of a task that nothing has stopped."""
    if task.status not in ("running", "queued"):
        return None
    for other, files in task.attempt.overlaps.items():
        return Reason(Code.WOULD_CONFLICT, files, other)
    if task.rejection and task.rejection.code in _REPAIRS:
        return Reason(_REPAIRS[task.rejection.code], findings=task.rejection.findings)
    return None


def why(task: Task, reason: Reason | None) -> str:
    said = [explain(each) for each in (_live_warning(task), reason) if each]
    return " ".join([*said, *([flaky()] if task.flaky and task.status == "merged" else [])])


def accepted(*tasks: Task) -> list[str]:
    """What the inspection found in these tasks and let through, under a heading; or nothing."""
    lines = named([each for task in tasks for each in task.accepted])
    return [_("Accepted:"), *lines] if lines else []


def now_has(task: Task) -> str:
    return _("{task} now has {minutes}.").format(task=task.id, minutes=minutes(minutes_allowed(task)))


def question(report: Report) -> str:
    return "\n".join([report.summary.strip(), *(f"{n}. {one_line(each)}" for n, each in enumerate(report.options, 1))])


def flaky() -> str:
    return _("Flaky: the check passed only on a retry.")
