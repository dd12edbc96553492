"""What the user does to the mission branch itself: take their newer commits into it, or back a card out of it."""

from msgspec.structs import replace

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.decision import Decision, require_launched_and_kept
from orchestrator.mission.rules.result_requests import give_up_leftovers
from orchestrator.mission.state import MISSION_WORKTREE, Mission, Revert, Task, TaskSpec, Update
from orchestrator.mission.statuses import SETTLED

_UPDATE_MINUTES = 10


def to_revert(mission: Mission, subject: str) -> list[Task]:
    """The merged tasks of a card, and of the cards that share a task with it; the last merged first."""
    cards, tasks = {subject}, list[Task]()
    while more := [
        t for t in mission.tasks.values() if t not in tasks and (t.id == subject or cards & {*t.spec.cards})
    ]:
        tasks += more
        cards.update(card for task in more for card in task.spec.cards)
    merged = [task for task in tasks if task.status == "merged" and not task.takes]
    if not merged:
        raise Rejected(Code.NOTHING_TO_REVERT, subject)
    if not mission.ended and (unsettled := [task.id for task in tasks if task.status not in SETTLED]):
        raise Rejected(Code.TASKS_LEFT, *unsettled)
    return sorted(merged, key=lambda task: -task.merge_order)


def dependent_cards(mission: Mission, tasks: list[Task]) -> list[str]:
    """The other cards whose tasks need these, directly or not."""
    needed = {task.id for task in tasks}
    while more := {key for key, task in mission.tasks.items() if needed & {*task.spec.needs}} - needed:
        needed |= more
    cards = (card for key, task in mission.tasks.items() if key in needed for card in task.spec.cards)
    return [card for card in dict.fromkeys(cards) if all(card not in task.spec.cards for task in tasks)]


def ask(decision: Decision, change: Update | Revert) -> None:
    mission = decision.mission
    require_launched_and_kept(mission)
    if MISSION_WORKTREE in mission.held:
        raise Rejected(Code.USER_INSIDE)
    if mission.branch_change:
        if mission.branch_change.subject != change.subject:
            raise Rejected(Code.BRANCH_BUSY)
        return  # Asked again after a crash: it goes on.
    waiting = [task.id for task in mission.tasks.values() if task.takes and task.status not in SETTLED]
    if isinstance(change, Update) and waiting and not mission.ended:
        raise Rejected(Code.UPDATE_IS_A_TASK, *waiting)
    decision.emit(ev.BranchChangeAsked(change))


def end(decision: Decision, command: cmd.EndBranchChange) -> None:
    change, outcome = decision.mission.branch_change, command.outcome
    if change is None:
        return
    if isinstance(outcome, Reason):
        decision.emit(ev.BranchKept(outcome))
        if isinstance(change, Update) and outcome.code in (Code.CONFLICT, Code.CHECK_FAILED):
            _hand_to_an_agent(decision, change, outcome)
    elif isinstance(change, Update):
        decision.emit(ev.BranchChanged(outcome))
        decision.tell(Reason(Code.UPDATED, detail=change.branch), urgent=False)
    else:
        decision.emit(ev.BranchChanged(outcome))
        for key in change.tasks:
            decision.set_status(decision.task(key), "dropped", Reason(Code.REVERTED))
            decision.tell(Reason(Code.REVERTED), decision.task(key), urgent=False)


def _hand_to_an_agent(decision: Decision, update: Update, why: Reason) -> None:
    """Like any change that the user asks for, the task waits for their green light."""
    give_up_leftovers(decision)
    mission = decision.mission
    trouble = (
        f"It conflicts in: {', '.join(why.names)}. Resolve the conflicts so that both sides keep working."
        if why.code == Code.CONFLICT
        else f"It merges cleanly, but the project's check then fails. Fix the cause. Its output:\n{why.detail}"
    )
    spec = TaskSpec(
        id=mission.unused_task_id("update"),
        title=f"↻ {update.branch}",
        instruction=f"The user's branch has moved on. Run `git merge {update.commit}`. {trouble}\n"
        "Commit the result as a merge: do not rebase, squash or cherry-pick. Change nothing else.",
        minutes=_UPDATE_MINUTES,
        level="medium" if mission.settings.router else None,
    )
    home = mission.launch.user_branch if mission.launch else None
    decision.emit(ev.ChangesAsked(spec, spec.id, "", home, takes=replace(update, rebase_onto=None)))
    decision.tell(Reason(Code.CHANGES_PROPOSED, detail=spec.instruction), decision.task(spec.id), urgent=False)
