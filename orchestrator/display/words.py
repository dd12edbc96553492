"""Names and figures, in the user's language."""

from kanban.statuses import status_name as status_name
from orchestrator.i18n import _, ngettext
from orchestrator.mission.state import Mission, Task, Usage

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
PLAN_ACTION = "Planifier avec l'orchestrateur"
LAUNCH_ACTION = "Lancer la mission"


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


def overrun(task: Task) -> str:
    if task.overruns:
        return _("over its budget") if task.overruns == 1 else _("over twice its budget")
    return _("given {minutes} more").format(minutes=minutes(task.extra_minutes)) if task.extra_minutes else ""


def who(task: Task) -> str:
    """Its agent, else its owner, else its group."""
    return task.agent or task.spec.owner or task.spec.group or _("generalist")


def minutes(amount: float) -> str:
    return _("{minutes} min").format(minutes=f"{round(amount, 2):g}")


def clock(seconds: float) -> str:
    whole, rest = divmod(int(seconds), 60)
    return f"{whole}:{rest:02}"


def spending(usage: Usage) -> str:
    tokens = usage.tokens
    amount = f"{tokens / 1e6:.1f}M" if tokens >= 1e6 else f"{tokens / 1e3:.0f}k" if tokens >= 1e3 else str(tokens)
    cost = _("cost unknown") if usage.cost is None else f"${usage.cost:.2f}"
    return _("{tokens} tokens · {cost}").format(tokens=amount, cost=cost)


def task_count(count: int) -> str:
    return ngettext("{count} task", "{count} tasks", count).format(count=count)
