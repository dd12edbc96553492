"""Sample the durations and costs of a schedule. The draws are seeded, so one state always gives one forecast."""

from math import exp
from operator import mul
from random import Random
from statistics import NormalDist

from orchestrator.forecast.expectations import Expectations, share_above
from orchestrator.forecast.replay import Replay
from orchestrator.forecast.schedule import Schedule
from orchestrator.mission.state import Mission

_TASK_DRAWS = 6000  # Shared out: in a long plan, tasks' own errors average out and fewer samples do.
_FEWEST, _MOST = 40, 300
_NORMAL = NormalDist()


def _deviates(count: int) -> list[float]:
    """`count` standard normal values, evenly spaced in probability, which steadies the ends of the range."""
    return [_NORMAL.inv_cdf((rank + 0.5) / count) for rank in range(count)]


def _own_errors(spread: float) -> list[float]:
    return [exp(spread * deviate - spread**2 / 2) for deviate in _deviates(256)]


def sample(mission: Mission, schedule: Schedule, expected: Expectations) -> tuple[list[float], list[float]]:
    """The seconds and the tasks' dollars that are still to come. A task with no price counts for nothing."""
    chance, replay, left = Random(0), Replay(mission, schedule), expected.seconds_left()
    tasks = [expected.tasks[slot.task] for slot in schedule.slots]
    totals = [task.total if left[slot.task] else 0 for task, slot in zip(tasks, schedule.slots, strict=True)]
    started = [index for index, task in enumerate(tasks) if task.spent > 0 and totals[index]]
    rates, reviews = [task.rate or 0 for task in tasks], sum(task.review_cost for task in tasks)
    shared = _deviates(max(_FEWEST, min(_MOST, _TASK_DRAWS // len(tasks))))
    time_errors, cost_errors = _own_errors(expected.time.spread), _own_errors(expected.cost.spread)
    twice = 2 * expected.merge + expected.check  # A check that has failed is repeated alone.
    seconds, dollars = [], []
    for slow, dear in zip(shared, chance.sample(shared, len(shared)), strict=True):
        pace = exp(expected.time.doubt * slow)
        work = [pace * each for each in map(mul, totals, chance.choices(time_errors, k=len(tasks)))]
        for index in started:
            late = expected.lateness(pace * totals[index], tasks[index].spent)
            deviate = -_NORMAL.inv_cdf(share_above(late) * chance.uniform(0.001, 0.999))
            work[index] = tasks[index].spent * (exp(expected.time.spread * (deviate - late)) - 1)
        # The work of a second try is in the learnt time already; its merge is not.
        merges = [expected.merge if chance.random() < task.first_try else twice for task in tasks]
        seconds.append(max(replay.merge_times(work, expected.check, merges)) + expected.closing)
        priced = sum(map(mul, map(mul, work, rates), chance.choices(cost_errors, k=len(tasks))))
        dollars.append((priced + reviews) * exp(expected.cost.doubt * dear))
    return seconds, dollars
