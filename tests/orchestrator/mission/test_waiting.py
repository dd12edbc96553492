"""What enters the inbox, and that each thing is told once."""

from msgspec.structs import replace

from orchestrator.journal.standing import FORMAT, Standing
from orchestrator.mission import commands as cmd
from orchestrator.mission.waiting import waits_for_user
from orchestrator.views.alerts import Alerts
from orchestrator.views.inbox import item_of, of_autopilot
from orchestrator.views.progress import how_to_answer
from tests.orchestrator.mission.bench import Bench, task


def kinds(bench):
    return [(wait.kind, wait.task) for wait in waits_for_user(bench.mission)]


def commands(bench):
    return [item_of(wait, bench.mission).command for wait in waits_for_user(bench.mission)]


def test_a_plan_waits_until_its_green_light():
    bench = Bench(offline=True)
    bench.propose(task("a"))
    assert commands(bench) == ["pupitre launch auth"]
    assert kinds(bench.launch(task("a"))) == []


def test_a_question_and_a_failure_are_listed_but_not_what_only_follows_from_them():
    bench = Bench(offline=True).launch(task("a"), task("b"), task("c", needs=("b",)))
    bench.report("a", "blocked")
    bench.report("b", "failed")
    assert bench.mission.phase == "paused"
    assert kinds(bench) == [("question", "a"), ("failure", "b")]
    assert commands(bench) == ["pupitre answer a --name auth TEXT", "pupitre mission reassign b --name auth"]


def test_a_command_that_names_a_card_names_its_board():
    bench = Bench(offline=True).launch(task("a"))
    bench.report("a", "blocked")
    bench.mission = replace(bench.mission, brief=replace(bench.mission.brief, board="ideas"))
    assert commands(bench) == ["pupitre --board ideas answer a --name auth TEXT"]
    assert how_to_answer(bench["a"], bench.mission).endswith(commands(bench)[0])
    standing = Standing(FORMAT, "/shop", "ideas", "todo", None, 5, {}, {}, 0, unapproved=("k3v9",))
    assert [item.command for item in of_autopilot(standing, {})] == ["pupitre --board ideas autopilot --accept k3v9"]


def test_a_pause_of_the_whole_mission_is_listed_with_its_way_out():
    bench = Bench(offline=True, agents=1, minutes=1).launch(task("a"), task("b"))
    bench.ready("a")
    bench.wait(2)
    bench.accomplish("a")
    assert kinds(bench) == [("paused", None)]
    assert "budget is spent" in item_of(waits_for_user(bench.mission)[0], bench.mission).message


def test_a_result_waits_unless_it_is_discarded():
    bench = Bench(offline=True).launch(task("a"))
    bench.accomplish("a")
    assert commands(bench) == ["pupitre land auth"]
    bench.do(cmd.Discard("No."), "user")
    assert kinds(bench) == []


def test_each_thing_is_told_once_and_again_when_it_happens_again():
    bench = Bench(offline=True).launch(task("a"), task("b"))
    alerts = Alerts(bench.mission)

    def news():
        return [alert.text for alert in alerts.after([], bench.mission)]

    bench.report("a", "failed")
    assert news() == ["a · The agent failed: a is failed"]
    bench.wait(1)
    assert news() == []
    bench.do(cmd.Reassign("a"), "user")
    bench.report("a", "failed")
    assert news() == ["a · The agent failed: a is failed"]


def test_what_the_user_did_themselves_is_no_news():
    bench = Bench(offline=True).launch(task("a"), task("b"))
    bench.accomplish("a")
    alerts = Alerts(bench.mission)
    assert alerts.after(bench.do(cmd.Stop(), "user"), bench.mission) == []
    assert kinds(bench) == [("result", None)]


def test_an_agent_that_gets_its_answer_keeps_its_steps():
    bench = Bench(offline=True).launch(task("a"))
    bench.ready("a")
    bench.do(cmd.DeclareSteps("a", ("Ask", "Write")))
    bench.report("a", "blocked")
    bench.do(cmd.Reassign("a", note="Blue."), "user")
    assert [step.title for step in bench["a"].attempt.steps] == ["Ask", "Write"]
