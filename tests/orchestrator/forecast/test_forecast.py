"""The forecast against the core that it claims to predict."""

from random import Random

import pytest
from msgspec.structs import replace

from orchestrator.forecast.predict import predict
from orchestrator.forecast.replay import Replay
from orchestrator.forecast.schedule import Simulation, as_if_running
from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import Group, Program
from orchestrator.mission.overlap import meeting_patterns, shared_files
from orchestrator.mission.state import Usage
from orchestrator.views import advice
from orchestrator.views.forecast import timeline
from tests.orchestrator.forecast.worlds import play, proposed, random_tasks
from tests.orchestrator.mission.bench import LAUNCH, task


def forecast_of(*tasks, **settings):
    return predict(proposed(*tasks, **settings).mission)


def launched(*tasks, **settings):
    bench = proposed(*tasks, **settings)
    bench.do(cmd.GreenLight(1, LAUNCH), "user")
    return bench


def warnings(forecast):
    return {reason.code: reason.names for reason in forecast.warnings}


@pytest.mark.parametrize("seed", range(24))
def test_the_schedule_and_its_replay_are_those_of_the_real_core(seed):
    chance, agents = Random(seed), seed % 8 + 1
    settings = {"agents": agents, "check": "test", "checks_at_once": (None, 1, 2)[seed % 3]}
    bench = proposed(*random_tasks(chance, chance.randint(2, 30)), **settings)
    work = {key: chance.uniform(30, 900) for key in bench.mission.tasks}
    ahead = as_if_running(bench.mission)
    schedule = Simulation(ahead, work, 40, 250, 0.5).run(agents)
    replayed = Replay(ahead, schedule).merge_times([work[slot.task] for slot in schedule.slots], 250, [0.5] * len(work))

    real = play(bench, lambda task: work[task.id], setup=40, check=250)

    assert {slot.task: (slot.agent, slot.start, slot.merged) for slot in schedule.slots} == real
    assert replayed == [real[slot.task][2] for slot in schedule.slots]


def test_a_fourth_agent_saves_nothing():
    mission = proposed(task("a", 10), task("b", 8), task("c", 6), task("d", 10, needs=("a",)), agents=4).mission
    wide = forecast_of(task("a", 10), task("b", 10), task("c", 10), agents=2)
    assert [round(minutes) for minutes in wide.by_agents.values()] == [30, 20, 10, 10, 10, 10, 10, 10]
    assert advice.on_agents(wide) == "A fourth agent saves nothing."

    forecast = predict(mission)
    assert forecast == predict(mission)
    assert forecast.critical_path == ("a", "d")
    assert forecast.minutes.low < 20 < forecast.minutes.high
    lanes = ["".join(text for text, _tone in row).rstrip() for row in timeline(forecast, mission, 27)]
    assert lanes[:3] == ["apollo 1█████████4████████", "iris   2░░░░░░░", "orion  3░░░░░"]


@pytest.mark.parametrize("at_once, minutes", [(1, 3 + 4 * 10), (None, 3 + 2 * 10), (4, 4 + 10)])
def test_setup_counts_once_a_worktree_and_checks_overlap_as_the_board_allows(at_once, minutes):
    tasks = [task(name, 1) for name in "abcd"]
    bench = proposed(*tasks, agents=2, setup="install", check="test", checks_at_once=at_once)
    assert predict(bench.mission).assumed == ("setup", "check")
    bench.do(ev.Timed("setup", 120))
    bench.do(ev.Timed("check", 599.5))
    forecast = predict(bench.mission)
    assert forecast.assumed == ()
    assert [(bar.start, bar.end) for bars in forecast.lanes.values() for bar in bars] == [(0, 3), (3, 4)] * 2
    assert forecast.by_agents[2] == pytest.approx(minutes, abs=0.02)


def test_warnings_name_coupled_and_short_jobs():
    same = forecast_of(task("a", files=("src/*.py",)), task("b", files=("./src/app.py",)))
    assert warnings(same) == {"one_agent_as_fast": (), "same_files": ("a", "b")}
    assert "one_agent_as_fast" in warnings(forecast_of(task("a", 0.5), task("b", 0.5)))
    assert not warnings(forecast_of(task("a", files=("a.py",)), task("b", files=("b.py",))))


def test_patterns_meet_in_bulk_as_they_do_in_pairs():
    patterns = ["src", "src/", "./src/a.py", "src/*.py", "**/a.py", "*.md", "src/b?.ts", "src/b1.ts", "srcs/a", ""]
    met = meeting_patterns(patterns)
    for one in patterns:
        assert sorted(met[one]) == sorted(other for other in patterns if shared_files((one,), (other,)))


def test_the_chance_of_fitting_follows_the_budget():
    chances = [forecast_of(task("a", 10), minutes=budget).fits_budget for budget in (1, 10, 100, None)]
    assert chances[0] < 0.05 and 0.4 < chances[1] < 0.75 and chances[2] > 0.95 and chances[3] is None


def test_cost_is_unknown_without_a_price():
    assert forecast_of(task("a", group="ui")).cost.low > 0
    assert forecast_of(task("a", group="ui"), router=False).cost is None
    mission = proposed(task("a")).mission
    outside = {
        "generalist": Group("g", runtime="own", model="claude-opus-5-5"),
        "programs": {"own": Program("command")},
    }
    assert predict(replace(mission, brief=replace(mission.brief, **outside))).cost is None


def test_in_mid_mission_it_starts_from_what_is_done_and_spent():
    bench = launched(task("a", 5), task("b", 5), task("c", 5, needs=("a",)))
    bench.ready("a")
    bench.ready("b")
    bench.wait(20)
    bench.do(ev.Used("a", "claude-haiku-5-5", Usage(input=1, cost=3)))
    bench.report("a")
    bench.do(cmd.EndMerge("a", "merge"))

    forecast = predict(bench.mission)
    bars = {bar.task: bar for lane in forecast.lanes.values() for bar in lane}
    assert set(bars) == {"b", "c"} and forecast.minutes.low > 20 and forecast.cost.low > 3
    assert bars["c"].end - bars["c"].start > 8  # The first task was slow, so the rest probably is.
    assert 20 < bars["b"].end < bars["c"].end


def test_it_says_what_it_supposes_of_tasks_in_trouble():
    bench = launched(task("a"), task("b"), task("c", needs=("b",)))
    bench.report("a", "blocked")
    bench.do(cmd.Drop("b"), "user")
    assert warnings(predict(bench.mission)) == {"held_up": ("a",), "cannot_start": ("c",)}
    bench.do(cmd.Stop(), "user")
    assert predict(bench.mission) is None


@pytest.mark.parametrize("minutes", [1e-9, 1_000_000])
def test_extreme_minutes_are_drawn(minutes):
    mission = proposed(task("a", minutes), task("b", 1)).mission
    assert all(sum(len(text) for text, _tone in row) == 60 for row in timeline(predict(mission), mission, 60))
