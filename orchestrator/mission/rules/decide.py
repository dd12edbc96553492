"""The one way in: from a command to the events that follow from it."""

from orchestrator.mission import events as ev
from orchestrator.mission.commands import AboutResult, Command, GreenLight, Release, Steering, Stop
from orchestrator.mission.rules.decision import Decision
from orchestrator.mission.rules.follow_up import follow_up
from orchestrator.mission.rules.outcomes import record
from orchestrator.mission.rules.requests import steer
from orchestrator.mission.state import Actor, Mission


def decide(mission: Mission, command: Command | ev.Fact, now: float, by: Actor = "runner") -> list[ev.Event]:
    """Raises `Rejected`, in which case nothing happened."""
    decision = Decision(mission, by)
    if now > mission.clock:
        decision.emit(ev.ClockAdvanced(now))
    if isinstance(command, ev.Fact):
        decision.emit(command)
        if not isinstance(command, ev.Noticed):
            return decision.events
    elif isinstance(command, Steering):
        wakes = isinstance(command, Release) or not isinstance(command, Stop | GreenLight | AboutResult)
        if wakes and by == "user" and mission.phase == "paused":
            _resume(decision)
        steer(decision, command)
    else:
        record(decision, command)
    follow_up(decision)
    return decision.events


def _resume(decision: Decision) -> None:
    """If the mission still cannot go on, it pauses again in the same decision."""
    cause = decision.mission.reason
    decision.emit(ev.Resumed())
    for task in decision.mission.having("paused"):
        if task.reason == cause and task.agent not in decision.mission.held:
            decision.set_status(task, "running")
