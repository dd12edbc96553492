"""How long a forecast takes, and how often its range holds simulated outcomes.

For the second: python -m tests.benchmarks.forecast --coverage
"""

import sys
import time
from random import Random
from statistics import median

from msgspec.structs import replace

from orchestrator.forecast.predict import predict
from orchestrator.mission import overlap
from tests.benchmarks.figures import Figure, table
from tests.orchestrator.forecast.worlds import WORLDS, coverage, proposed, random_tasks


def milliseconds(tasks):
    mission = proposed(*tasks, setup="setup", check="check").mission
    overlap.shared_files.cache_clear()
    overlap._stem.cache_clear()
    started = time.process_time()
    predict(mission)
    return (time.process_time() - started) * 1000


def measure():
    figures = []
    for count, runs in ((50, 9), (400, 3), (1000, 3)):
        times = [milliseconds(random_tasks(Random(seed), count)) for seed in range(runs)]
        figures.append(Figure(f"forecast, {count:,} tasks", median(times), "ms", limit=100 if count == 50 else None))
    crowded = [replace(task, files=("app.py",), needs=()) for task in random_tasks(Random(0), 1000)]
    return [*figures, Figure("forecast, 1,000 tasks on one file", milliseconds(crowded), "ms")]


if __name__ == "__main__":
    print(table(measure()))
    for name, world in WORLDS.items() if "--coverage" in sys.argv else ():
        times, costs = coverage(world, repositories=200, unseen=3, seed=2026)
        print(f"simulated, {name}: the 80% range held {times:.0%} of times and {costs:.0%} of costs")
