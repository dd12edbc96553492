"""What the user does with a result: ask for changes, work on it by hand, or throw it away."""

from msgspec.structs import replace

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import MAX_TASKS
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.decision import Decision, find_agent, find_task, require_launched_and_kept
from orchestrator.mission.state import MISSION_WORKTREE, Mission, Task, TaskSpec
from orchestrator.mission.statuses import SETTLED

_SHORTEST_MINUTES = 2


def tasks_behind(mission: Mission, subject: str) -> list[Task]:
    """Those of a card, or the task of that name, whose result can be commented on."""
    tasks = [task for task in mission.tasks.values() if subject in task.spec.cards] or [find_task(mission, subject)]
    done = [
        task for task in tasks if task.status in ("merged", "unchanged") or (task.status == "review" and mission.live)
    ]
    unfinished = [task for task in tasks if task not in done and not task.revises]
    if not done or (unfinished and not mission.live):
        raise Rejected(Code.NOTHING_TO_REVISE, subject)
    return done


def propose_changes(decision: Decision, command: cmd.Revise) -> None:
    mission = decision.mission
    require_launched_and_kept(mission)
    if not command.message.strip():
        raise Rejected(Code.EMPTY_MESSAGE)
    if len(mission.tasks) >= MAX_TASKS:
        raise Rejected(Code.TOO_MANY_CARDS, detail=str(MAX_TASKS))
    earlier = tasks_behind(mission, command.subject)
    if mission.branch_change:
        raise Rejected(Code.BRANCH_BUSY)
    give_up_leftovers(decision)
    waiting = next((task for task in mission.having("proposed") if task.revises == command.subject), None)
    if waiting:
        spec = replace(waiting.spec, instruction=f"{waiting.spec.instruction}\n\n{command.message}")
    else:
        spec = _revision(mission, command, earlier)
    decision.emit(ev.ChangesAsked(spec, command.subject, command.background, command.user_branch))
    decision.tell(Reason(Code.CHANGES_PROPOSED, detail=command.message), decision.task(spec.id), urgent=False)


def give_up_leftovers(decision: Decision) -> None:
    """They were given up when the mission ended, and reopening it must not bring them back."""
    for task in decision.mission.having("blocked", "failed", "review") if decision.mission.ended else ():
        decision.set_status(task, "dropped", task.reason)


def _revision(mission: Mission, command: cmd.Revise, earlier: list[Task]) -> TaskSpec:
    first = earlier[0].spec
    card = next((card for card in mission.brief.cards if card.id == command.subject), None)
    cards = (card.id,) if card else first.cards
    unsettled = (task for task in mission.tasks.values() if task.status not in (*SETTLED, "proposed"))
    return TaskSpec(
        id=mission.unused_task_id("revision"),
        title=f"↻ {card.title if card else first.title}",
        instruction=command.message,
        minutes=max(_SHORTEST_MINUTES, first.minutes / 2),
        cards=cards,
        level=first.level,
        group=mission.group_of(first),
        needs=tuple(task.id for task in unsettled if task in earlier or set(task.spec.cards) & set(cards)),
    )


def hold(decision: Decision, agent: str | None) -> None:
    """The user is about to work in a worktree, where nothing else may happen meanwhile."""
    mission = decision.mission
    require_launched_and_kept(mission)
    if agent is None:
        if mission.branch_change:
            raise Rejected(Code.BRANCH_BUSY)
        return decision.emit(ev.Held(MISSION_WORKTREE))
    found = find_agent(mission, agent)
    task = mission.tasks[found.last_task or ""]
    if not mission.live or task.agent != found.name or task.status in (*SETTLED, "queued"):
        raise Rejected(Code.NOTHING_TO_OPEN, found.name)
    if task.merging:
        raise Rejected(Code.MERGING, task.id)
    if found.task and task.attempt.stage in ("preparing", "reported"):
        raise Rejected(Code.BETWEEN_TASKS, found.name)
    decision.emit(ev.Held(found.name))
    if task.status == "running":
        decision.set_status(task, "paused", Reason(Code.USER_INSIDE))
    return decision.tell(Reason(Code.USER_INSIDE), task, urgent=False)


def release(decision: Decision, command: cmd.Release) -> None:
    mission = decision.mission
    name = MISSION_WORKTREE if command.agent is None else find_agent(mission, command.agent).name
    if name not in mission.held:
        return
    task = None if name == MISSION_WORKTREE else mission.tasks[mission.agents[name].last_task or ""]
    decision.emit(ev.Released(name, command.work if task and task.status not in SETTLED else None))
    if task and task.status not in SETTLED:
        note = "The user has worked in your worktree. Look at `git log` and `git status`, and build on what they did."
        decision.emit(ev.Messaged(task.id, note))
        if task.status == "paused" and task.reason == Reason(Code.USER_INSIDE):
            decision.set_status(task, "running")


def discard(decision: Decision, command: cmd.Discard) -> None:
    if not decision.mission.ended:
        decision.end(ev.Ended("stopped", "", "user"))
    if decision.mission.launch:  # A plan that was never launched has nothing to put away.
        decision.emit(ev.Discarded(Reason(Code.DISCARDED, detail=command.reason), command.user_branch))
