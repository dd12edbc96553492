"""Simulated repositories. Their missions are played through `decide`, with no part of the forecast."""

from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from math import exp
from random import Random

from msgspec.structs import replace

from orchestrator.base.config import Config
from orchestrator.forecast.learning import learn
from orchestrator.forecast.predict import predict
from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Usage
from orchestrator.planning.calibration import calibration_from
from tests.orchestrator.mission.bench import LAUNCH, Bench, task


def proposed(*tasks, past=(), name="auth", **settings):
    bench = Bench(offline=True, **{"auto_merge": True} | settings)
    given = bench.mission.settings
    calibration = learn(past, given, calibration_from([], given, Config()).rates)
    bench.mission = replace(bench.mission, brief=replace(bench.mission.brief, name=name, calibration=calibration))
    bench.propose(*tasks)
    return bench


def random_tasks(chance, count):
    return [
        task(
            f"t{number}",
            round(chance.uniform(2, 20), 3),
            level=chance.choice(["low", "medium", "medium", "high"]),
            group=chance.choice(["api", "ui", None]),
            owner=chance.choice(["athena", "zoe"]) if chance.random() < 0.1 else None,
            needs=tuple(f"t{need}" for need in range(number) if chance.random() < 0.6 / number),
            files=(f"src/m{chance.randrange(2 * count)}/{chance.choice(['a.py', '*.py'])}", f"tests/t{number}.py"),
        )
        for number in range(count)
    ]


def play(bench, seconds_of, setup=0.0, check=0.0, fails=lambda task: False, cost_of=lambda task, seconds: 0):
    """Stand in for the runner. Returns, by task, its last agent, start and merge."""
    coming, set_up, seen, line, checked, merging = [], set(), {}, [], set(), None
    events = bench.do(cmd.GreenLight(bench.mission.revision, LAUNCH), "user")
    while True:
        for event in events:
            if isinstance(event, ev.Assigned):
                seen[event.task] = (event.agent, bench.now)
                heappush(coming, (bench.now + setup * (event.agent not in set_up), "ready", event.task, 0))
                set_up.add(event.agent)
        waiting = [each.id for each in bench.mission.tasks.values() if each.merging and each.id not in line]
        for key in waiting[: bench.mission.settings.most_checks - len(line)]:
            line.append(key)
            heappush(coming, (bench.now + check, "checked", key, 0))
        if not merging and line and line[0] in checked:
            merging = line[0]
            heappush(coming, (bench.now + 0.5, "merge", merging, 0))
        if not coming:
            return seen
        bench.now, what, key, seconds = heappop(coming)
        before = len(bench.events)
        bench.do(cmd.AdvanceClock())
        if what == "ready":
            bench.ready(key)
            seconds = seconds_of(bench[key])
            heappush(coming, (bench.now + seconds, "report", key, seconds))
        elif what == "report":
            bench.do(ev.Used(key, bench[key].attempt.model, Usage(input=1, cost=cost_of(bench[key], seconds))))
            bench.report(key)
        elif what == "checked":
            checked.add(key)
        else:
            checked.remove(line.pop(0))
            bench.do(ev.Timed("check", check))
            bench.do(ev.Timed("setup", setup))
            seen[key], merging = (*seen[key], bench.now), None
            bench.do(cmd.EndMerge(key, Reason(Code.CHECK_FAILED) if fails(bench[key]) else f"merge-{key}"))
        events = bench.events[before:]


@dataclass(frozen=True)
class World:
    day: Callable  # Of a Random: what multiplies all the times of one mission.
    minutes: Callable  # Of a Random and a task's spec.
    failures: float = 0.15


_BY_LEVEL = {"low": 0.6, "medium": 1, "high": 1.7}
WORLDS = {
    "slow": World(
        lambda chance: chance.lognormvariate(0, 0.3),
        lambda chance, spec: 2.5 * spec.minutes * _BY_LEVEL[spec.level] * chance.lognormvariate(0, 0.5),
    ),
    "quick": World(
        lambda chance: chance.lognormvariate(0, 0.2),
        lambda chance, spec: spec.minutes * (0.5 if spec.group == "ui" else 0.3) * chance.lognormvariate(0, 0.35),
        failures=0.05,
    ),
    "erratic": World(
        lambda chance: chance.lognormvariate(0, 0.45),
        lambda chance, spec: spec.minutes * chance.lognormvariate(0, 0.8),
    ),
    # Nothing here is as the estimator supposes: good and bad days, time that is not in proportion to the plan,
    # flat noise with rare disasters, and many second tries.
    "contrary": World(
        lambda chance: chance.choice([0.8, 0.8, 1.4]),
        lambda chance, spec: (3 + spec.minutes**0.7) * chance.uniform(0.4, 1.6) * (4 if chance.random() < 0.06 else 1),
        failures=0.3,
    ),
}
_DOLLARS_A_MINUTE = {"low": 0.004, "medium": 0.05, "high": 0.2}


def lived(world, chance, count, past, name):
    """A new plan, and the mission that it then became."""
    agents = chance.randint(2, 5)
    bench = proposed(*random_tasks(chance, count), past=past, name=name, agents=agents, setup="setup", check="check")
    plan, day, dear = bench.mission, world.day(chance), exp(chance.gauss(0, 0.2))
    play(
        bench,
        lambda task: 60 * day * world.minutes(chance, task.spec) * (1 if task.attempt.number == 1 else 0.4),
        setup=45,
        check=20,
        fails=lambda task: task.attempt.number < 3 and chance.random() < world.failures,
        cost_of=lambda task, seconds: (
            dear * seconds / 60 * _DOLLARS_A_MINUTE[task.spec.level] * chance.uniform(0.5, 1.5)
        ),
    )
    assert bench.mission.phase == "finished"
    return plan, bench.mission


def coverage(world, repositories, unseen, seed=0):
    """The shares of unseen missions whose time and cost fell in the range, each repository having done 30 tasks."""
    chance, times, costs = Random(seed), [], []
    for _repository in range(repositories):
        past = [lived(world, chance, 6, (), f"past{number}")[1] for number in range(5)]
        for _mission in range(unseen):
            plan, outcome = lived(world, chance, chance.randint(3, 10), past, "unseen")
            forecast = predict(plan)
            times.append(forecast.minutes.low <= outcome.elapsed / 60 <= forecast.minutes.high)
            costs.append(forecast.cost.low <= outcome.dollars <= forecast.cost.high)
    return sum(times) / len(times), sum(costs) / len(costs)
