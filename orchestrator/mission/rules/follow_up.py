"""What follows from any change: budgets, the queue, merges, waking the orchestrator, and the end."""

from orchestrator.mission import events as ev
from orchestrator.mission.budgets import minutes_left, overruns
from orchestrator.mission.queue import next_assignment
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.rules.decision import Decision
from orchestrator.mission.state import MISSION_WORKTREE, Mission, Task


def follow_up(decision: Decision) -> None:
    decision.by = "runner"
    if decision.mission.phase == "running":
        _watch_budgets(decision)
        _follow_failed_needs(decision)
        start_what_can_start(decision)
        _merge_and_finish(decision)
    _wake(decision)
    if decision.mission.phase == "running" and (reason := _standstill(decision.mission)):
        decision.emit(ev.Paused(reason))


def start_what_can_start(decision: Decision) -> None:
    while found := next_assignment(decision.mission):
        start(decision, *found)


def start(decision: Decision, task: Task, agent: str) -> None:
    group = decision.mission.group_of_agent(agent, task.spec.group)
    decision.emit(ev.Assigned(task.id, agent, group, decision.mission.brief.model(task.spec.level, group)))
    decision.set_status(task, "running")


def owed_by_orchestrator(mission: Mission) -> Reason | None:
    if mission.phase != "running" or mission.unattended or mission.held:
        return None
    if waiting := tuple(task.id for task in mission.having("review") if not task.merging):
        return Reason(Code.MERGE_OWED, waiting)
    return Reason(Code.FINISH_OWED) if mission.all_settled else None


def may_merge(task: Task, mission: Mission) -> bool:
    """Its merge is asked for, and the user is neither in the mission's worktree nor in its agent's."""
    return task.merging and not {MISSION_WORKTREE, task.agent}.intersection(mission.held)


def _watch_budgets(decision: Decision) -> None:
    mission = decision.mission
    for task in mission.having("running"):
        if task.attempt.ready_by is not None and mission.elapsed >= task.attempt.ready_by:
            decision.trouble(task, "blocked", Reason(Code.NOT_READY, detail=f"{mission.settings.ready_seconds:g}"))
        elif task.since is not None:
            for times in range(task.overruns + 1, overruns(task, mission) + 1):
                decision.emit(ev.OverBudget(task.id, times))
                decision.tell(Reason(Code.OVER_BUDGET if times == 1 else Code.TWICE_BUDGET), task, urgent=times == 1)
    if not mission.budget_spent and minutes_left(mission) == 0:
        decision.emit(ev.BudgetSpent())
        decision.tell(Reason(Code.GLOBAL_BUDGET_SPENT))


def _waits_on_failure(task: Task) -> bool:
    return task.status == "blocked" and task.reason is not None and task.reason.code == Code.NEED_FAILED


def _follow_failed_needs(decision: Decision) -> None:
    """Block what waits for a failed or dropped task, and free it when that task is tried again."""
    settled = False
    while not settled:
        settled = True
        tasks = decision.mission.tasks
        lost = {key for key, task in tasks.items() if task.status in ("failed", "dropped") or _waits_on_failure(task)}
        for task in tasks.values() if lost else ():
            if task.status == "queued" or _waits_on_failure(task):
                failed = tuple(need for need in task.spec.needs if need in lost)
                reason = Reason(Code.NEED_FAILED, failed) if failed else None
                if reason != task.reason:
                    decision.set_status(task, "blocked" if failed else "queued", reason)
                    settled = False


def _merge_and_finish(decision: Decision) -> None:
    mission = decision.mission
    if mission.merges_by_itself:
        for task in mission.having("review"):
            if not task.merging:
                decision.emit(ev.MergeRequested(task.id))
    if mission.thinking or mission.busy_agents or mission.held:
        return
    if mission.unattended:
        if mission.all_settled and not any(notice.what.code == Code.USER_SAYS for notice in mission.inbox):
            decision.end(ev.Ended("finished", "", "runner"))
    elif not any(notice.urgent for notice in mission.inbox) and (owed := owed_by_orchestrator(decision.mission)):
        decision.tell(owed)


def _wake(decision: Decision) -> None:
    mission = decision.mission
    if mission.thinking or mission.phase == "paused":
        return
    failed = mission.taken_over is not None and mission.taken_over.code == Code.ORCHESTRATOR_FAILED
    only_for_user = mission.ended or failed
    if any(notice.what.code == Code.USER_SAYS or (notice.urgent and not only_for_user) for notice in mission.inbox):
        decision.emit(ev.Woken())


def _standstill(mission: Mission) -> Reason | None:
    """Why nothing can go on without the user, or None while something can."""
    if mission.thinking or any(task.status == "running" or may_merge(task, mission) for task in mission.tasks.values()):
        return None
    if any(mission.tasks[agent.task].status != "paused" for agent in mission.busy_agents if agent.task):
        return None
    if mission.held:
        return Reason(Code.USER_INSIDE)
    if mission.budget_spent and mission.having("queued"):
        return Reason(Code.BUDGET_SPENT)
    if mission.red_base and mission.having("queued"):
        return mission.red_base
    if paused := mission.having("paused"):
        return Reason(Code.AGENTS_PAUSED, tuple(str(task.agent) for task in paused))
    if mission.having("proposed"):
        return Reason(Code.AWAITS_GREEN_LIGHT)
    if held := mission.awaiting_acceptance:
        return Reason(Code.ACCEPTANCE_OWED, tuple(task.id for task in held))
    return Reason(Code.NEEDS_USER, tuple(task.id for task in mission.having("blocked", "failed", "review")))
