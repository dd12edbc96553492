"""The mission as it would be, for those who only look at it."""

from msgspec.structs import replace

from orchestrator.mission import events as ev
from orchestrator.mission.brief import Reason
from orchestrator.mission.decision import Decision
from orchestrator.mission.follow_up import start_what_can_start
from orchestrator.mission.state import Launch, Mission


def at_green_light(mission: Mission) -> Mission:
    """The proposed plan just after a launch, from the queue's own rules: what starts, and what waits."""
    decision = Decision(mission, "user")
    decision.emit(ev.Relaunched() if mission.launch else ev.Launched(Launch("", None, "", "")))
    start_what_can_start(decision)
    return decision.mission


def without_runner(mission: Mission) -> Mission:
    """Nothing runs once the runner is dead, whatever the journal last said."""
    if mission.parked:
        return mission
    if mission.ended or mission.phase == "proposed":
        return replace(mission, thinking=False, delay=None)
    decision = Decision(mission, "runner")
    for task in mission.having("running"):
        decision.set_status(task, "paused", Reason("interrupted"))
    return replace(decision.mission, phase="interrupted", reason=Reason("interrupted"), thinking=False, delay=None)


def waits_only_for_approval(mission: Mission) -> bool:
    """Nothing will happen until the user answers for a command."""
    held = [mission.tasks[agent.task or ""] for agent in mission.busy_agents]
    if mission.thinking or any(task.merging for task in mission.tasks.values()):
        return False
    return any(task.approval for task in held) and all(task.approval or task.status == "paused" for task in held)
