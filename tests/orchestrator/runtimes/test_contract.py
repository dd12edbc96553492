"""What every runtime does alike, through the real runner."""

import json
from contextlib import suppress

import psutil
import pytest

from orchestrator.rehearsal.exchange import call, reply, text
from tests.orchestrator.runtimes.acp_agent import SIGN, WAIT
from tests.orchestrator.runtimes.programs import add_on, definition, output_of, scripted_acp
from tests.orchestrator.stage import bash, running, wait_for

RUNTIMES = ["builtin", "command", "acp", "claude-code"]
SCRIPT = f"""
pupitre report steps Wait Sign
if grep -q 'Sign it'; then
    {SIGN}
    pupitre report done Signed. --check 'Read it'
else
    pupitre report step 1 running
    sh -c '{WAIT}'
fi
"""


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, home):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")


def waits_then_signs(stage):
    """As a model, what SCRIPT and the scripted ACP agent do: wait for the file `go`, and sign when told to."""

    def answer(asked):
        def mission(tool, **arguments):
            return call(tool if tool in asked.tools else f"mcp__mission__{tool}", **arguments)

        if not asked.tools:  # Claude Code's side questions.
            return reply(text("A task."))
        if "Sign it" not in json.dumps(asked.body["messages"]):
            if (stage.worktree("todo-athena") / "go").exists():
                return reply(text("I have waited."))
            steps = mission("declare_steps", steps=["Wait", "Sign"]), mission("step", index=1, status="running")
            return reply(*steps, bash(f"sh -c '{WAIT}'"))
        if not (stage.worktree("todo-athena") / "a.txt").exists():
            return reply(bash(SIGN))
        return reply(mission("report", status="done", summary="Signed.", manual_checks=["Read it"]))

    return answer


def waiting(worktree):
    for process in running(worktree):
        with suppress(psutil.NoSuchProcess):
            if process.cmdline()[-1:] == [WAIT] and len(process.cmdline()) == 3:
                return True
    return False


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_task_survives_a_pause_and_a_crash_then_takes_a_message_and_reports(stage, server, home, runtime):
    stage.configure(definition("command", "sh", "-c", SCRIPT) + scripted_acp(home, "acp", "http", "load"))
    server.script = waits_then_signs(stage)
    add_on(stage, runtime, "a")
    worktree = stage.worktree("todo-athena")
    stage.launch("--offline")
    wait_for(lambda: waiting(worktree) and stage.card("a").progress.get("step") == "1/2 Wait")

    stage.pupitre("mission", "interrupt", "athena")
    wait_for(lambda: not running(worktree))
    assert stage.task("a").status == "paused"
    stage.pupitre("mission", "resume")
    wait_for(lambda: waiting(worktree))

    stage.kill_runners()
    wait_for(lambda: not running(worktree))
    assert stage.status()["state"] == "interrupted"
    stage.pupitre("mission", "resume")
    wait_for(lambda: waiting(worktree))

    stage.pupitre("mission", "write", "athena", "Sign it")
    (worktree / "go").touch()
    assert stage.wait_until_parked().phase == "finished"
    progress = stage.card("a").progress
    assert (progress["summary"], progress["manual_checks"]) == ("Signed.", ["Read it"])
    assert stage.titles_in("done") == ["a"] and stage.git("show", "pupitre/todo:a.txt") == "signed"
    assert output_of(stage, "a").count("» Message from the user") == 1 and "Replayed" not in output_of(stage, "a")
    wait_for(lambda: not running(worktree))


# The other two have no handshake to hang in: builtin is no program, and a command is ready as it starts.
@pytest.mark.parametrize("runtime", ["acp", "claude-code"])
def test_a_program_that_is_never_ready_gets_no_task_and_is_ended(stage, server, home, runtime):
    mute = home / "mute"
    mute.write_text('#!/bin/sh\nsleep 600 &\ncat >> "$HOME/state/heard"\n')
    mute.chmod(0o755)
    stage.configure(f'ready_seconds = 6\n[runtimes.{runtime}]\ncommand = ["{mute}"]\nwritable = ["~/state"]')
    add_on(stage, runtime, "a", description="The secret word.")
    stage.run("--offline", status=1)

    assert stage.titles_in("blocked") == ["a"] and stage.task("a").reason.code == "not_ready"
    heard = home / "state/heard"
    assert not (heard.exists() and "secret word" in heard.read_text()) and not server.requests
    wait_for(lambda: not running(stage.worktree("todo-athena")))
