"""What each part of a mission is expected to take from now on."""

from math import erfc, exp, log, sqrt
from statistics import fmean, median
from typing import NamedTuple

from orchestrator.forecast import learning
from orchestrator.forecast.fitting import shift_for, updated
from orchestrator.mission.budgets import seconds_spent
from orchestrator.mission.state import Mission, Task
from orchestrator.mission.statuses import SETTLED

# Seconds, for what nothing has measured.
ASSUMED = {"setup": 30, "check": 30, "final_check": 120, "review": learning.REVIEW_SECONDS, "turn": 10}
MERGE_SECONDS = 0.5
_FURTHEST = 3  # Deviations. A task that is later still is expected to go on in proportion.


class Expected(NamedTuple):
    total: float  # Its mean seconds, had it not started.
    spent: float
    first_try: float
    rate: float | None  # Dollars a second.
    review_cost: float


class Expectations:
    def __init__(self, mission: Mission) -> None:
        calibration, settings, so_far = mission.brief.calibration, mission.settings, learning.outcomes_of(mission)
        self.time = updated(calibration.time, learning.time_errors(so_far))
        self.cost = updated(calibration.cost, learning.cost_errors(so_far))
        self._mission = mission
        self.tasks = {key: self._expected(task) for key, task in mission.tasks.items() if task.status not in SETTLED}

        measured = calibration.timings | {what: median(seconds) for what, seconds in mission.timings.items()}
        wanted = {what: getattr(settings, what) for what in ("setup", "check", "final_check", "review")}
        wanted["turn"] = not mission.merges_by_itself
        self.overheads = {what: measured.get(what, ASSUMED[what]) for what in wanted if wanted[what]}
        if "final_check" in self.overheads:
            self.overheads["final_check"] = max(ASSUMED["final_check"], self.overheads.get("check", 0))
        self.assumed = tuple(what for what in self.overheads if what not in measured)
        self.setup = self.overheads.get("setup", 0)
        self.check = self.overheads.get("check", 0)  # Several run at once. The rest of a merge takes its turn.
        self.merge = MERGE_SECONDS + sum(self.overheads.get(what, 0) for what in ("turn", "review"))
        self.closing = sum(self.overheads.get(what, 0) for what in ("turn", "final_check"))

    def _expected(self, task: Task) -> Expected:
        mission, shares = self._mission, self._mission.brief.calibration.first_try
        traits = learning.traits(task.spec.level, mission.group_of(task.spec))
        rate, review = learning.task_rate(task, mission), learning.review_cost(mission)
        dearer = exp(shift_for(self.cost, traits))
        return Expected(
            total=task.spec.minutes * 60 * exp(shift_for(self.time, traits)),
            spent=seconds_spent(task, mission),
            first_try=fmean(shares.get(trait, shares.get("", learning.FIRST_TRY)) for trait in traits),
            rate=None if rate is None or review is None else rate / 60 * dearer,
            review_cost=(review or 0) * dearer,
        )

    def lateness(self, total: float, spent: float) -> float:
        """How many deviations above its median a task already is."""
        spread = self.time.spread
        return min(_FURTHEST, (log(spent / total) + spread**2 / 2) / spread)

    def seconds_left(self) -> dict[str, float]:
        """The mean work left in each task, knowing that it has not ended yet."""
        return {key: self._left(self._mission.tasks[key], each) for key, each in self.tasks.items()}

    def _left(self, task: Task, expected: Expected) -> float:
        if task.status == "review" or task.handing_in:
            return 0
        if expected.spent <= 0:
            return expected.total
        late, spread = self.lateness(expected.total, expected.spent), self.time.spread
        growth = exp(spread**2 / 2 - late * spread) * share_above(late - spread) / share_above(late)
        return expected.spent * (growth - 1)


def share_above(deviations: float) -> float:
    return erfc(deviations / sqrt(2)) / 2
