"""What comes back from a pull request: its state, and remarks that become tasks."""

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import MAX_TASKS
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules.decision import Decision, require_launched_and_kept
from orchestrator.mission.rules.result_requests import give_up_leftovers
from orchestrator.mission.state import Mission, TaskSpec

_MINUTES = 5


def taken(mission: Mission) -> set[str]:
    """The remarks that have become tasks, even if those were dropped."""
    return {key for task in mission.tasks.values() for key in task.remarks}


def take_feedback(decision: Decision, command: cmd.TakeFeedback) -> None:
    mission = decision.mission
    require_launched_and_kept(mission)
    if mission.branch_change:
        raise Rejected(Code.BRANCH_BUSY)
    for remark in command.remarks:
        if taken(decision.mission).issuperset(remark.keys):
            continue
        if len(decision.mission.tasks) >= MAX_TASKS:
            raise Rejected(Code.TOO_MANY_CARDS, detail=str(MAX_TASKS))
        give_up_leftovers(decision)
        spec = _task_for(decision.mission, remark)
        decision.emit(ev.ChangesAsked(spec, spec.id, "", command.user_branch, remarks=remark.keys))
        decision.tell(Reason(Code.FEEDBACK_PROPOSED), decision.task(spec.id), urgent=False)


def _task_for(mission: Mission, remark: cmd.Remark) -> TaskSpec:
    """It goes to the cards whose work changed the file, or else to the mission's only card."""
    merged = [task for task in mission.having("merged") if not task.takes]
    authors = [task for task in merged if task.work and remark.path in task.work.files]
    if not authors and len({card for task in merged for card in task.spec.cards}) == 1:
        authors = merged
    first = authors[0].spec if authors else None
    return TaskSpec(
        id=mission.unused_task_id("feedback"),
        title=f"↻ {remark.title}",
        instruction=remark.text,
        minutes=_MINUTES,
        cards=tuple(dict.fromkeys(card for task in authors for card in task.spec.cards)),
        level=first.level if first else "medium" if mission.settings.router else None,
        group=mission.group_of(first) if first else None,
        files=(remark.path,) if remark.path else (),  # Remarks on one file take turns.
    )
