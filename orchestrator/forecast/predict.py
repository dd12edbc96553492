"""A mission's forecast. Its times run from the green light, and its cost includes what is spent."""

from collections.abc import Sequence
from statistics import fmean, quantiles
from typing import NamedTuple

from orchestrator.forecast import learning
from orchestrator.forecast.expectations import Expectations
from orchestrator.forecast.sampling import sample
from orchestrator.forecast.schedule import Schedule, Simulation, as_if_running
from orchestrator.mission.brief import MAX_AGENTS, Data
from orchestrator.mission.overlap import meeting_patterns
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Mission

MOST_COMPARED = 120  # With more tasks left, only one agent and the chosen number are tried.
_NEGLIGIBLE = 0.03
_WORTH_A_TEAM = 0.1, 1.0  # The share of the time, and the minutes, that several agents must save.
_MOST_OVERLAPS = 5


class Range(NamedTuple):
    """Eight outcomes in ten are expected between low and high."""

    low: float
    median: float
    high: float


class Bar(Data, frozen=True):
    task: str
    start: float
    end: float
    merged: float


class Forecast(Data, frozen=True):
    minutes: Range
    cost: Range | None
    fits_budget: float | None
    fits_cap: float | None
    now: float
    lanes: dict[str, list[Bar]]
    critical_path: tuple[str, ...]
    by_agents: dict[int, float]  # The minutes if each task takes its expected time, as in the lanes.
    enough_agents: int | None  # More than this save next to nothing.
    overheads: dict[str, float]
    assumed: tuple[str, ...]
    warnings: tuple[Reason, ...]


def predict(mission: Mission, uncommitted: Sequence[str] = ()) -> Forecast | None:
    """The mission's forecast, or None when nothing is left that can run."""
    if mission.ended:
        return None
    expected, ahead, now = Expectations(mission), as_if_running(mission), mission.elapsed
    simulation = Simulation(ahead, expected.seconds_left(), expected.setup, expected.check, expected.merge)
    schedule = simulation.run(mission.settings.agents)
    if not schedule.slots:
        return None
    by_agents = {
        agents: (now + other.seconds + expected.closing) / 60
        for agents, other in _compared(simulation, schedule, mission.settings.agents).items()
    }
    seconds, dollars = sample(ahead, schedule, expected)
    minutes, costs = [(now + each) / 60 for each in seconds], _costs(mission, expected, dollars)
    lanes: dict[str, list[Bar]] = {}
    for slot in schedule.slots:
        times = ((now + each) / 60 for each in (slot.start, slot.end, slot.merged))
        lanes.setdefault(slot.agent, []).append(Bar(slot.task, *times))
    enough = min(agents for agents, time in by_agents.items() if time * (1 - _NEGLIGIBLE) <= min(by_agents.values()))
    return Forecast(
        minutes=_range(minutes),
        cost=_range(costs) if costs else None,
        fits_budget=_share_within(minutes, mission.settings.minutes),
        fits_cap=_share_within(costs, mission.settings.max_cost),
        now=now / 60,
        lanes=lanes,
        critical_path=tuple(schedule.critical_path()),
        by_agents=by_agents,
        enough_agents=enough if len(by_agents) == MAX_AGENTS and not mission.settings.pool else None,
        overheads=expected.overheads,
        assumed=expected.assumed,
        warnings=tuple(_warnings(mission, schedule, by_agents, uncommitted)),
    )


def _compared(simulation: Simulation, chosen: Schedule, cap: int) -> dict[int, Schedule]:
    schedules: dict[int, Schedule] = {}
    for agents in (
        range(1, MAX_AGENTS + 1) if len(chosen.slots) <= MOST_COMPARED and cap <= MAX_AGENTS else sorted({1, cap})
    ):
        fewer = schedules.get(agents - 1)
        # A cap that was never reached changed nothing, and a higher one will not either.
        same = fewer if fewer and fewer.most_at_once < agents - 1 else None
        schedules[agents] = chosen if agents == cap else same or simulation.run(agents)
    return schedules


def _costs(mission: Mission, expected: Expectations, dollars: Sequence[float]) -> list[float]:
    """The mission's total cost in each sample. Empty when a part of the cost is unknown."""
    brief = mission.brief
    rate = learning.rate_of(mission, mission.settings.orchestrator_model, brief.orchestrator.runtime)
    steering = 0 if mission.unattended else rate
    if steering is None or mission.usage.cost is None or any(task.rate is None for task in expected.tasks.values()):
        return []
    certain = mission.dollars + steering * brief.calibration.steering_minutes * len(expected.tasks)
    return [certain + each for each in dollars]


def _range(samples: Sequence[float]) -> Range:
    tenths = quantiles(samples, n=10)
    return Range(tenths[0], tenths[4], tenths[8])


def _share_within(samples: Sequence[float], limit: float | None) -> float | None:
    return fmean(each <= limit for each in samples) if samples and limit else None


def _warnings(
    mission: Mission, schedule: Schedule, by_agents: dict[int, float], uncommitted: Sequence[str]
) -> list[Reason]:
    found = [Reason(Code.UNCOMMITTED_CHANGES, tuple(uncommitted))] if uncommitted else []
    cap, (share, minutes) = mission.settings.agents, _WORTH_A_TEAM
    if mission.launch is None:
        if cap > 1 and len(schedule.slots) > 1 and by_agents[1] - by_agents[cap] < max(minutes, share * by_agents[1]):
            found.append(Reason(Code.ONE_AGENT_AS_FAST))
        found += _same_files(mission)
    scheduled = {slot.task for slot in schedule.slots}
    if held := tuple(task.id for task in mission.having("paused", "blocked", "failed") if task.id in scheduled):
        found.append(Reason(Code.HELD_UP, held))
    if lost := tuple(task.id for task in mission.having("queued", "blocked", "failed") if task.id not in scheduled):
        found.append(Reason(Code.CANNOT_START, lost))
    return found


def _same_files(mission: Mission) -> list[Reason]:
    listed_by: dict[str, set[str]] = {}
    for task in mission.having("proposed"):
        for pattern in task.spec.files:
            listed_by.setdefault(pattern, set()).add(task.id)
    shared: dict[frozenset[str], list[str]] = {}
    for pattern, met in meeting_patterns(listed_by).items():
        if len(tasks := frozenset(key for other in met for key in listed_by[other])) > 1:
            shared.setdefault(tasks, []).append(pattern)
    return [
        Reason(
            Code.SAME_FILES,
            tuple(sorted(tasks, key=lambda key: mission.tasks[key].number)),
            ", ".join(shared[tasks][:3]),
        )
        for tasks in sorted(shared, key=len, reverse=True)[:_MOST_OVERLAPS]
    ]
