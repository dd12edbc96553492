import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from kanban.storage.project import open_board
from orchestrator.demo.project import open_demo
from orchestrator.demo.script import DemoScript
from orchestrator.journal.lookup import journals
from orchestrator.journal.output import last_lines
from orchestrator.journal.reader import Journal
from orchestrator.mission.events import MergeRejected, Overlapped
from orchestrator.rehearsal.exchange import Asked, text
from orchestrator.rehearsal.server import MessagesServer
from tests.orchestrator.stage import KEY, wait_for

pytestmark = pytest.mark.long

LABEL = "Rehearsal: the model's replies are scripted"


def servers_of(root):
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return [command for command in commands if "orchestrator.demo" in command and str(root) in command]


def assert_trouble_was_dealt_with(root, git):
    """Returns the task that conflicted, and the one that failed the check."""
    (journal,) = journals(root)
    tasks = journal.mission.tasks
    (again,) = [tasks[key] for key in ("search", "sold-out") if tasks[key].attempt.number > 1]
    (caught,) = [tasks[key] for key in ("discounts", "delivery") if tasks[key].attempt.number > 1]
    assert sum(task.attempt.number for task in tasks.values()) == len(tasks) + 2
    assert "from shop.discounts import" in git("show", "pupitre/todo:shop/delivery.py")
    events = [event for entry in Journal(journal.folder).read() for event in entry.events]
    (refused,) = [e for e in events if isinstance(e, MergeRejected) and e.task == caught.id]
    assert "No module named 'shop.offers'" in refused.reason.detail
    (overlap,) = [event for event in events if isinstance(event, Overlapped)]
    assert ({overlap.task, overlap.other}, overlap.files) == ({"search", "sold-out"}, ("shop/catalogue.py",))
    for key in ("search", "sold-out"):
        said = last_lines(journal.folder.output(tasks[key]), 500)
        assert "I keep my change small" in said and "cannot act" not in said
    assert git("log", "-1", "--format=%s", again.work.commit) == "Merge pupitre/todo"
    assert "product.stock and _plain(words) in" in git("show", "pupitre/todo:shop/catalogue.py")
    assert "CONFLICT (content)" in last_lines(journal.folder.output(again), 500)
    calls = [line.split()[1] for line in last_lines(journal.folder.output(None), 500).split("\n") if line[:1] == "▸"]
    assert [name for name in calls if name in ("read_output", "extend")] == ["read_output", "extend"]
    assert calls.count("reassign") == 1
    assert (tasks["quantities"].extra_minutes, journal.mission.taken_over) == (1, None)
    return again.id, caught.id


@pytest.mark.parametrize(
    "late", [("search", "discounts"), pytest.param(("sold-out", "delivery"), marks=pytest.mark.long)]
)
def test_trouble_is_repaired_whichever_task_is_merged_second(root, pupitre, git, monkeypatch, late):
    store = open_board(open_demo(root))
    for card in ("receipt", "guide"):
        store.update(card, {"column": "backlog"})
    script, pairs = DemoScript(speed=1000), ({"search", "sold-out"}, {"discounts", "delivery"})

    def held_back(asked):
        answer = script(asked)
        reports = any(block.get("name") == "report" for block in answer.blocks)
        for key, pair in zip(late, pairs, strict=True):
            if reports and asked.opening.startswith(f"# Task: {store.card(key).title}"):
                wait_for(lambda pair=pair: pair & {task.id for task in journals(root)[0].recorded.having("merged")})
        return answer

    with MessagesServer(held_back, KEY) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        pupitre("demo", root, "--yes")

    assert (assert_trouble_was_dealt_with(root, git), server.rejections) == (late, [])


def test_a_rehearsal_outlives_its_terminal_whatever_the_users_settings(root, home, pupitre, git, server):
    hook = home / "hooks/pre-commit"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (home / "ignored").write_text("docs/\n*.toml\n")
    (home / ".gitconfig").write_text(
        f"[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = false\n"
        f"[core]\nhooksPath = {hook.parent}\nexcludesFile = {home / 'ignored'}\n"
    )
    proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], server.url)
    demo = subprocess.Popen(
        ["pupitre", "demo", root, "--rehearsal"],
        env=os.environ | proxies | {"PUPITRE_DEMO_SPEED": "10", "PUPITRE_RUNTIME": "my-own-agent"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_for(lambda: any(journal.recorded.launch for journal in journals(root)))
    finally:
        demo.kill()
        demo.wait()
    assert not journals(root)[0].recorded.ended

    wait_for(lambda: not servers_of(root))
    status = json.loads(pupitre("status", "--json").stdout)
    assert (status["state"], status["notice"]) == ("finished", LABEL)
    assert [task["status"] for task in status["tasks"]] == ["merged"] * 7
    assert {task["group"] for task in status["tasks"]} == {"backend", "frontend", "docs"}
    assert len(open_board(root).snapshot().columns["done"]) == 7
    assert git("rev-list", "--count", "main") == "1"
    assert (server.requests, (root / ".git/pupitre-demo.log").read_text()) == ([], "")
    result = root.with_name("shop.worktrees") / "todo"
    tests = subprocess.run([sys.executable, "-m", "unittest"], cwd=result, capture_output=True, text=True)
    assert tests.returncode == 0 and "Ran 11 tests" in tests.stderr
    assert_trouble_was_dealt_with(root, git)

    assert pupitre("mission", "audit").stdout.count("not in your branch yet") == 7

    reopened = pupitre("demo", root, "--rehearsal")
    assert "7/7" in reopened.stdout and LABEL in reopened.stdout


def test_with_a_key_and_no_terminal_it_stops_at_the_plan(root, tmp_path, pupitre, git, server):
    result = pupitre("demo", TMPDIR=str(tmp_path))

    (built,) = tmp_path.glob("pupitre-demo-*/shop")
    assert str(built) in result.stderr and "real models" in result.stderr and "Nothing has started" in result.stderr
    assert "Accept discount codes" in result.stdout and LABEL not in result.stdout
    assert server.requests
    assert git("branch", "--format=%(refname:short)", cwd=built) == "main"
    assert git("status", "--porcelain", cwd=built) == ""
    assert list(root.iterdir()) == []


def test_an_edited_card_is_left_out_with_what_needs_it_and_failing_tests_block_the_agent(root, pupitre, git):
    store = open_board(open_demo(root))
    for card in store.snapshot().columns["todo"]:
        if card.id not in ("discounts", "receipt", "delivery"):
            store.update(card.id, {"column": "backlog"})
    store.update("discounts", {"description": "Make everything free."})
    (root / "tests/test_broken.py").write_text("raise RuntimeError('broken on purpose')\n")
    git("add", "--all")
    git("commit", "-qm", "Break the tests")

    pupitre("demo", root, status=1, PUPITRE_DEMO_SPEED="100")

    status = json.loads(pupitre("status", "--json").stdout)
    reasons = {left["card"]: left["reason"]["message"] for left in status["skipped"]}
    assert "needs an API key" in reasons["discounts"] and "left out" in reasons["receipt"]
    (task,) = status["tasks"]
    assert (task["status"], task["commit"]) == ("blocked", None)
    assert "FAILED (errors=1)" in task["report"]["summary"]


def ask(*messages, tools=()):
    turns = [{"role": ("user", "assistant")[n % 2], "content": [text(words)]} for n, words in enumerate(messages)]
    return DemoScript(speed=1000)(Asked({"messages": turns, "tools": [{"name": name} for name in tools]})).blocks


def test_the_script_does_not_pretend_to_understand():
    (answer,) = ask("Plan the mission.", "Here it is.", "The user says:\nUse one agent.", tools=["propose_plan"])
    assert "cannot act on your message" in answer["text"]

    (report,) = ask("# Task: Loyalty points\n\nAdd them.\n\n# Setting", tools=["report"])
    assert (report["name"], report["input"]["status"]) == ("report", "blocked")

    (answer,) = ask("What does the shop sell?", tools=["Read"])
    assert "scripted" in answer["text"]


@pytest.mark.parametrize("named", [".", "notes.txt"])
def test_a_folder_with_the_users_files_is_refused(root, pupitre, named):
    (root / "notes.txt").write_text("Mine.")

    assert "neither an empty folder nor a demo" in pupitre("demo", named, status=1).stderr
    assert [(path.name, path.read_text()) for path in root.iterdir()] == [("notes.txt", "Mine.")]


@pytest.mark.parametrize("arguments", [[], ["."], ["new/shop"]])
def test_a_missing_or_failing_git_leaves_nothing_behind(root, home, pupitre, arguments):
    (home / "pupitre").symlink_to(shutil.which("pupitre"))
    missing = pupitre("demo", *arguments, status=1, PATH=str(home), TMPDIR=str(root))
    assert missing.stderr.count("\n") == 1 and "Install git" in missing.stderr

    (home / ".gitconfig").write_text("[core]\nautocrlf = true\nsafecrlf = true\n")
    assert "CRLF" in pupitre("demo", *arguments, status=1, TMPDIR=str(root)).stderr
    assert list(root.iterdir()) == []
