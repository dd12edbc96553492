from unittest.mock import AsyncMock

from orchestrator.runtimes.relay import Relay
from tests.orchestrator.runtimes.acp_agent import SIGN, WAIT
from tests.orchestrator.runtimes.programs import add_on, output_of, prompts_of_acp, scripted_acp
from tests.orchestrator.stage import wait_for


def test_an_agent_that_cannot_load_a_session_gets_the_task_again_with_its_messages(stage, home):
    stage.configure(scripted_acp(home, "forgets", "http", more='models = { low = "large" }'))
    add_on(stage, "forgets", "a", level="low")
    stage.launch("--offline")
    wait_for(lambda: stage.card("a").progress.get("step") == "1/2 Wait")
    stage.pupitre("mission", "interrupt", "athena")
    stage.pupitre("mission", "write", "athena", "Sign it")
    wait_for(lambda: stage.mission.phase == "finished")

    first, second = prompts_of_acp(home)
    assert first.startswith("# Task: a") and "started before" not in first
    assert second.startswith("# Task: a") and "started before" in second and second.endswith("Sign it\n")
    output = output_of(stage, "a")
    assert "Working on large." in output and f"▸ {WAIT}" in output and "cannot be loaded" in output


def test_the_user_approves_the_agent_then_each_command_it_asks_for_and_sees_its_cost(stage, home):
    stage.configure("[sandbox]\nask = true\n" + scripted_acp(home, "asks", "http"))
    add_on(stage, "asks", "a", description="Sign it")
    stage.launch("--offline")
    for command in ("acp_agent.py", SIGN):
        wait_for(lambda command=command: command in stage.card("a").progress.get("reason", ""))
        stage.pupitre("mission", "approve", "athena")
    wait_for(lambda: stage.mission.phase == "finished")
    assert (stage.task("a").usage.tokens, stage.task("a").usage.cost) == (12, 0.25)


def test_an_agent_that_dies_fails_its_task_and_one_that_wants_a_login_pauses_the_mission(stage, home):
    stage.configure(scripted_acp(home, "dies", "dies") + scripted_acp(home, "stranger", "logged-out"))
    add_on(stage, "dies", "a", minutes=9)
    add_on(stage, "stranger", "b", minutes=1)
    result = stage.run("--offline", "--agents", "1", status=1)

    assert stage.card("a").progress["reason"].endswith("exited with status 1.\nOut of memory.")
    assert "wants a login" in result.stderr and stage.status()["state"] == "paused"
    assert stage.task("b").status != "failed"


def test_stray_lines_are_passed_over_and_an_endless_one_fails_the_task(stage, home):
    stage.configure(scripted_acp(home, "floods", "floods"))
    add_on(stage, "floods", "a")
    stage.run("--offline", status=1)

    assert "sent a line of over 16 MiB" in stage.card("a").progress["reason"]
    assert "Half an emoji: ?" in output_of(stage, "a")


def test_an_agent_that_is_still_starting_is_asked_again(stage, home):
    stage.configure(scripted_acp(home, "slow", "slow"))
    add_on(stage, "slow", "a", description="Sign it")
    stage.run("--offline")
    assert stage.titles_in("done") == ["a"]


async def test_a_command_whose_words_resemble_a_mission_tool_still_needs_approval():
    from acp import schema

    from orchestrator.runtimes.acp.listener import Listener

    link, command = AsyncMock(), "python submission_report.py"
    link.approval.return_value = "No."
    asked = schema.ToolCallUpdate(tool_call_id="1", title=command, raw_input={"command": command})
    options = [schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in ("allow_once", "reject_once")]
    answer = await Listener(link, Relay(None, ())).request_permission("session", asked, options)
    assert answer.outcome.option_id == "reject_once"
