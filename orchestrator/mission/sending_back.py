"""Give a task another attempt, and tell its agent why."""

from msgspec.structs import replace

from orchestrator.mission import events as ev
from orchestrator.mission.brief import MAX_ATTEMPTS, Level, Reason, Refused
from orchestrator.mission.decision import Decision
from orchestrator.mission.plan import agent_name
from orchestrator.mission.state import Task


def send_back(decision: Decision, task: Task, agent: str | None, level: Level | None, note: str | None) -> None:
    if task.status in ("merged", "dropped"):
        raise Refused("task_settled", task.id)
    if task.status == "proposed":
        raise Refused("awaits_green_light")
    if task.agent in decision.mission.held:
        raise Refused("user_inside")
    if task.merging:
        raise Refused("merging", task.id)
    if task.attempts >= MAX_ATTEMPTS and decision.by != "user":
        raise Refused("attempt_cap", task.id)
    owner = agent_name(agent) if agent else task.spec.owner or task.agent
    spec = replace(task.spec, owner=owner, level=level or task.spec.level)
    # A conversation belongs to one model, and speaks of one worktree.
    fresh = task.agent is not None and (owner != task.agent or spec.level != task.spec.level)
    decision.emit(ev.TaskEdited(spec))
    if message := _why_again(decision, task, note, fresh):
        decision.emit(ev.Messaged(task.id, message))
    decision.set_status(task, "queued")
    decision.emit(ev.SentBack(task.id, fresh))
    if decision.by == "user":
        decision.tell(Reason("sent_back_by_user", detail=note or ""), task, urgent=False)


def _why_again(decision: Decision, task: Task, note: str | None, fresh: bool) -> str:
    lines = []
    if fresh:
        lines.append(f"You take this task over from {task.agent}, whose work so far is in your worktree.")
        if task.report:
            lines.append(f"Their report ({task.report.status}): {task.report.summary}")
    elif task.attempts:
        lines.append("This task was sent back to you. Your worktree holds your work so far. Report again when done.")
    branch = decision.mission.branch
    match task.reason:
        case Reason("conflict", files, _):
            lines.append(
                f"The work conflicts with the mission branch in: {', '.join(files)}. Run `git merge {branch}`, "
                "resolve the conflicts so that both sides keep working, and commit."
            )
        case Reason("check_failed", _, output):
            lines.append(
                f"Merged with the mission branch, the work fails the project's check. Run `git merge {branch}` "
                f"to see what it saw, fix the cause, and commit. Its output:\n{output}"
            )
        case Reason("review_rejected", _, comment):
            lines.append(f"The reviewer did not accept the work:\n{comment}")
        case Reason("board_files", files, _):
            lines.append(f"The board's files are not yours to change. Restore these, and commit: {', '.join(files)}")
        case Reason("uncommitted" | "no_changes_uncommitted", files, _):
            lines.append(f"These files were left uncommitted, so they do not count: {', '.join(files)}")
    if note:
        lines.append(f"Message from the {decision.by}:\n{note}")
    return "\n\n".join(lines)
