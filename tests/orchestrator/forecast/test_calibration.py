"""Learning from past missions. All outcomes here are simulated."""

from math import exp
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from orchestrator.forecast.fitting import shift_for
from orchestrator.forecast.predict import predict
from orchestrator.runner.sessions.prompts import first_message_of_mission
from tests.orchestrator.forecast.worlds import WORLDS, coverage, lived, proposed
from tests.orchestrator.mission.bench import task


@pytest.fixture(scope="module")
def past():
    chance = Random(1)
    return [lived(WORLDS["slow"], chance, 12, (), f"past{number}")[1] for number in range(8)]


@pytest.mark.long
@pytest.mark.parametrize("world", WORLDS)
def test_after_30_tasks_the_range_holds_70_to_90_percent_of_unseen_missions(world):
    times, costs = coverage(WORLDS[world], repositories=100, unseen=3)
    assert 0.7 <= times <= 0.9
    assert 0.7 <= costs <= 0.9


def test_history_moves_and_narrows_the_range_and_reaches_the_orchestrator(past):
    tasks = [task(name, 10, level="medium") for name in "abcd"]
    blind, taught = (proposed(*tasks, past=known).mission for known in ((), past))
    before, after = predict(blind).minutes, predict(taught).minutes
    assert after.median > 2 * before.median
    assert after.high / after.low < before.high / before.low

    time = taught.brief.calibration.time
    assert exp(shift_for(time, ["level:high"]) - shift_for(time, ["level:low"])) > 2
    message = first_message_of_mission(taught, Path("/shop"), [])
    assert "96 tasks done" in message and "- level high: " in message and "- group api: " in message
    assert "little history" in first_message_of_mission(proposed(*tasks, past=past[:1]).mission, Path("/shop"), [])


def test_rehearsals_teach_nothing(past):
    rehearsed = [replace(mission, brief=replace(mission.brief, notice="Rehearsal")) for mission in past]
    assert proposed(task("a"), past=rehearsed).mission.brief == proposed(task("a")).mission.brief


def test_only_the_same_command_lends_its_time(past):
    assert proposed(task("a"), past=past, setup="setup", check="other").mission.brief.calibration.timings == {
        "setup": 45
    }
