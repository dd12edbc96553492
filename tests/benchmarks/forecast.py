"""How long a forecast takes, and how often its range holds simulated outcomes.

Usage: python -m tests.benchmarks.forecast [--coverage]

Plans are random, with groups, owners, needs and files. Each run has a new plan and empty caches. The time is the
processor's, and leaves out the one `git status` that looks for uncommitted changes.
"""

import sys
import time
from random import Random
from statistics import median

from msgspec.structs import replace

from orchestrator.forecast.predict import predict
from orchestrator.mission import overlap
from tests.orchestrator.forecast.worlds import WORLDS, coverage, proposed, random_tasks


def milliseconds(tasks):
    mission = proposed(*tasks, setup="setup", check="check").mission
    overlap.shared_files.cache_clear()
    overlap._stem.cache_clear()
    started = time.process_time()
    predict(mission)
    return (time.process_time() - started) * 1000


def main():
    for count, runs in ((10, 9), (50, 9), (120, 5), (400, 3), (1000, 3)):
        times = [milliseconds(random_tasks(Random(seed), count)) for seed in range(runs)]
        print(f"{count} tasks: median {median(times):.0f} ms, worst {max(times):.0f} ms")
    for count in (50, 1000):
        tasks = [replace(task, files=("app.py",), needs=()) for task in random_tasks(Random(0), count)]
        print(f"{count} tasks on one file: {milliseconds(tasks):.0f} ms")
    for name, world in WORLDS.items() if "--coverage" in sys.argv else ():
        times, costs = coverage(world, repositories=200, unseen=3, seed=2026)
        print(f"simulated, {name}: the 80% range held {times:.0%} of times and {costs:.0%} of costs")


if __name__ == "__main__":
    main()
