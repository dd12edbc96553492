"""A launched mission, and its end."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from kanban.model.cards import short_id
from orchestrator.base.i18n import _
from orchestrator.mission.queue import reason_of
from orchestrator.mission.reasons import POOL_WAITS, Reason
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.statuses import ACCOMPLISHED
from orchestrator.views import words
from orchestrator.views.reasons import explain, named
from orchestrator.views.spending import subscription
from orchestrator.views.words import current_step, why


def headline(mission: Mission) -> str:
    return " · ".join([mission.name, words.phase_name(mission), *figures(mission)])


def figures(mission: Mission) -> list[str]:
    parts = []
    if mission.launch:
        budget = f" / {words.clock(mission.settings.minutes * 60)}" if mission.settings.minutes else ""
        parts += [f"{len(mission.having(*ACCOMPLISHED))}/{len(mission.tasks)}", words.clock(mission.elapsed) + budget]
    if mission.usage.tokens:
        cap = mission.settings.max_cost
        parts.append(words.spending(mission.usage) + (f" / ${cap:g}" if cap else ""))
    if used := subscription(mission):
        parts.append(used)
    if mission.delay:
        parts.append(explain(mission.delay))
    return parts


def doing(task: Task, mission: Mission) -> str:
    """Why it waits, or where its agent is."""
    if task.merging:
        no_worker = mission.delay if mission.delay and mission.delay.code in POOL_WAITS else None
        return explain(no_worker) if no_worker else _("being checked and merged")
    if approval := task.attempt.approval:
        return _to_approve(_("Waits for your approval:"), approval.command, task.agent, approval.request)
    if task.question and not mission.ended:
        return "\n".join(
            [_("Its agent asks:"), words.barred(words.question(task.question)), how_to_answer(task, mission)]
        )
    if task.held_findings and not mission.ended:
        # Every one, since the answer covers them all.
        return _to_approve(_("Held for you:"), "\n".join(named(task.held_findings)), task.id, task.held_request)
    if task.status == "merged" and task.accepted:
        return "\n".join(filter(None, [why(task, task.reason), *words.accepted(task)]))
    if said := why(task, reason_of(task, mission)):
        return said
    if task.status == "running":
        return _("preparing its worktree") if task.attempt.stage == "preparing" else current_step(task) or ""
    return ""


def _to_approve(heading: str, text: str, subject: str | None, request: int) -> str:
    how = _("Answer with: pupitre mission approve (or deny) {agent} --request {request}")
    return "\n".join([heading, words.barred(text), how.format(agent=subject, request=request)])


def answer_command(task: Task, mission: Mission) -> list[str]:
    subject = [short_id(task.spec.cards[0])] if task.spec.cards else [task.id, "--name", mission.name]
    return [*words.board_option(mission.brief.board), "answer", *subject, "TEXT"]


def how_to_answer(task: Task, mission: Mission) -> str:
    return _("Answer with: {command}").format(command=shlex.join(["pupitre", *answer_command(task, mission)]))


def red_base(mission: Mission) -> str:
    """Unless it is already shown as the reason for a pause."""
    return explain(mission.red_base) if mission.red_base and mission.live and mission.red_base != mission.reason else ""


def orchestrator_question(mission: Mission) -> str:
    if not mission.question:
        return ""
    return "\n".join([_("The orchestrator asks:"), words.barred(mission.question), how_to_reply(mission)])


def awaits_answer(mission: Mission) -> bool:
    """The orchestrator has spoken instead of planning."""
    idle = not (mission.thinking or mission.inbox or mission.reason)
    return mission.phase == "planning" and mission.turns > 0 and idle


def orchestrator_state(mission: Mission) -> tuple[str, str] | None:
    """What to say under its last words, and the tone."""
    if mission.reason and not mission.launch:
        return explain(mission.reason), "warning"
    if awaits_answer(mission):
        return _("The orchestrator is waiting for your answer."), "warning"
    if mission.phase == "planning":
        return _("The orchestrator is planning…") if mission.turns else _("Waking the orchestrator…"), "active"
    if mission.thinking and mission.phase != "interrupted":
        return _("The orchestrator is thinking…"), "active"
    return None


def how_to_reply(mission: Mission) -> str:
    return _("Reply with: pupitre chat {name} --message TEXT").format(name=mission.name)


def succeeded(mission: Mission) -> bool:
    checked = not mission.final_check_due and mission.final_failure is None
    return (
        checked
        and mission.phase == "finished"
        and all(t.status in ACCOMPLISHED or t.withdrawn or t.reverted for t in mission.tasks.values())
    )


def outcome(mission: Mission) -> str:
    """An ended mission's result, in one line."""
    merged = mission.having("merged")
    tasks = words.task_count(sum(not task.withdrawn for task in mission.tasks.values()))
    counts = _("{merged} of {tasks} merged.").format(merged=len(merged), tasks=tasks)
    if not merged:
        return counts
    if mission.final_failure:
        tested = _("The mission's final check failed.")
    elif any(task.flaky for task in merged):
        tested = _("The check is flaky: it passed only on a retry.")
    else:
        tested = _("The check passed.") if mission.settings.check else _("Merges were not tested.")
    accepted = _("You accepted findings of the inspection.") if any(task.accepted for task in merged) else ""
    return " ".join(filter(None, [counts, tested, accepted]))


def closing_summary(mission: Mission) -> str:
    if mission.discarded:
        return explain(mission.discarded)
    if mission.closing_summary:
        return mission.closing_summary
    counts = _("{merged} of {tasks} merged.").format(
        merged=len(mission.having("merged")), tasks=words.task_count(len(mission.tasks))
    )
    return f"{counts} {explain(mission.taken_over)}" if mission.taken_over else counts


def final_check(mission: Mission) -> str:
    if mission.final_failure:
        return explain(mission.final_failure)
    if mission.final_check_due:
        return _("The final check has no result yet.")
    return _("The final check passed.") if mission.final_checked else ""


def receipt(mission: Mission) -> str:
    if mission.receipt is None:
        return ""
    if not mission.receipt:
        return _("The mission left your refs, HEAD, index, stash, git config and hooks untouched.")
    changes = "; ".join(map(explain, mission.receipt))
    return _("Changed since the green light, perhaps by your own work: {changes}").format(changes=changes)


def manual_checks(mission: Mission) -> list[tuple[str, bool]]:
    """Each with whether the user has ticked it off."""
    checks = (check for task in mission.having("merged") if task.account for check in task.account.manual_checks)
    return [(check, check in mission.ticked) for check in dict.fromkeys(checks)]


def discard_question(mission: Mission) -> str:
    return _(
        "Discard the mission {name}? Its agents stop, its work is saved under refs, its worktrees are removed with "
        "their ignored files, and all its cards go back."
    ).format(name=mission.name)


def cleaned(outcomes: Mapping[Path, Reason | None]) -> list[str]:
    return [
        _("Kept {path}: {why}").format(path=path, why=explain(reason))
        if reason
        else _("Removed {path}").format(path=path)
        for path, reason in outcomes.items()
    ]
