import shutil
import subprocess

import pytest

from orchestrator.rehearsal.exchange import Reply, call, reply, text
from tests.orchestrator.stage import wait_for

SPLIT = "Split the second task and put it on high"


def splitting(model):
    def answer(asked):
        if SPLIT in asked.news:
            plan = model.plan(asked)
            first, second = plan["tasks"]
            halves = [second | {"level": "high"}, second | {"id": "cart-tests", "title": "Tests", "level": "high"}]
            return reply(text("I split it in two."), call("propose_plan", **plan | {"tasks": [first, *halves]}))
        return None

    return answer


def test_a_question_then_a_plan_then_a_marked_revision(stage, model):
    stage.add("login", "cart")
    model.on_news = lambda asked: reply(text("Which database?"))
    assert "Which database?" in stage.pupitre("plan", "todo", status=1).stderr

    model.on_news = lambda asked: reply(call("propose_plan", **model.plan(asked))) if "SQLite" in asked.news else None
    planned = stage.pupitre("chat", "--message", "SQLite").stdout
    assert "revision 1" in planned and "Which database?" not in planned

    model.on_news = splitting(model)
    revised = stage.pupitre("chat", "todo", "--message", SPLIT).stdout
    assert revised.startswith("I split it in two.") and "revision 2" in revised
    for line in ("1. login [login]", "2. cart [cart] (changed)", "3. Tests [cart-tests] (new)"):
        assert line in revised.splitlines()

    model.on_news = lambda asked: Reply(status=400, error="Out of order.")
    failed = stage.pupitre("chat", "--message", "And now?", status=1)
    assert (failed.stdout, stage.mission.revision) == ("", 2) and "Out of order." in failed.stderr
    assert stage.git("branch", "--format=%(refname:short)") == "main"


def test_a_message_in_mid_mission_is_answered_while_the_agent_works(stage, model):
    stage.add("login")
    model.hold("login")
    stage.launch()
    model.on_news = lambda asked: reply(text("Still at \x1b[2Jwork.")) if "How is it" in asked.news else None

    assert stage.pupitre("chat", "--message", "How is it going?").stdout == "Still at \ufffd[2Jwork.\n"
    assert stage.task("login").status == "running"
    assert "empty" in stage.pupitre("chat", "--message", " ", status=1).stderr

    model.on_news = lambda asked: Reply(status=400, error="Out of order.")
    assert "Out of order." in stage.pupitre("chat", "--message", "And now?", status=1).stderr


def test_it_needs_a_terminal_or_a_message_and_an_orchestrator(stage):
    assert "--message" in stage.pupitre("chat", status=2).stderr
    stage.add("login")
    stage.plan("--offline")
    assert "no orchestrator" in stage.pupitre("chat", "--message", "Hello", status=1).stderr


@pytest.fixture
def tmux(home):
    def run(*arguments):
        command = ["tmux", "-u", "-S", home / "tmux", *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    yield run
    run("kill-server")


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_the_prompt_completes_remembers_and_survives_the_news(stage, model, tmux, home, monkeypatch):
    def sees(words):
        wait_for(lambda: words in tmux("capture-pane", "-p", "-J", "-S", "-200"), seconds=40)

    monkeypatch.setenv("PUPITRE_NOTICE", "Scripted replies")
    stage.add("login", "cart")
    stage.plan()
    model.on_news = splitting(model)
    twice = "pupitre chat; echo left with $?; read line; pupitre chat"
    tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", stage.root, "sh", "-c", twice)
    wait_for(lambda: tmux("capture-pane", "-p").splitlines()[-1:] == ["Scripted replies"], seconds=40)

    tmux("send-keys", SPLIT, "M-Enter", "but keep log", "Tab")
    sees("but keep login")
    tmux("send-keys", "Enter", "half a thought")
    sees("I split it in two.")
    sees("3. Tests [cart-tests] (new)")
    assert model.heard(f"{SPLIT}\nbut keep login")

    model.hold("login", "cart", "Tests")
    stage.pupitre("launch", "--yes")
    sees("· Green light from")
    sees("todo · under way · 0/3")
    sees("\n> half a thought")

    tmux("send-keys", "C-c", "C-d")
    sees("left with 0")
    assert stage.mission.phase == "running" and not model.heard("half a thought")

    tmux("send-keys", "Enter")
    wait_for(lambda: tmux("capture-pane", "-p").splitlines()[-1:] == ["Scripted replies"], seconds=40)
    tmux("send-keys", "Up")
    sees(f"> {SPLIT}")
    (history,) = home.glob(".local/state/pupitre/chat/*")
    assert history.stat().st_mode & 0o077 == 0
