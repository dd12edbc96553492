"""The model is far too small to do the work. Whatever it says, the guarantees hold and the mission can be ended."""

import json
import subprocess
import time
from contextlib import suppress

import pytest

from tests.orchestrator.stage import Stage, running, wait_for

PHASE_SECONDS = 180
CONFIG = """
base_url = "{url}"
api_key = "local"
compact_tokens = 6000
desktop_notifications = false

[models]
low = "local"
medium = "local"
high = "local"
extreme = "local"
"""


@pytest.fixture
def stage(root, store, pupitre, git, home, llama):
    stage = Stage(root, store, pupitre, git, None, None, home)
    stage.configure(CONFIG.format(url=llama))
    stage.add("Write hello in hello.txt", "Write bye in bye.txt")
    (root / "notes.txt").write_text("committed\n")
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", "Start")
    (root / "notes.txt").write_text("unsaved work\n")
    yield stage
    stage.kill_runners()


def users_side(stage, *, with_cards):
    paths = [stage.root / ".git" / name for name in ("HEAD", "index", "config")]
    paths += [path for path in stage.root.rglob("*") if path.is_file() and ".git" not in path.parts]
    refs = stage.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
    contents = {path: path.read_bytes() for path in paths if with_cards or "cards" not in path.parts}
    return contents, [ref for ref in refs if with_cards or "pupitre/" not in ref]


def let_run(stage, name, *arguments):
    """Give the command its time, then stop the mission: that must work whatever the model is doing."""
    started = time.monotonic()
    with suppress(subprocess.TimeoutExpired):
        ended = subprocess.run(
            ["pupitre", *arguments], cwd=stage.root, capture_output=True, text=True, timeout=PHASE_SECONDS
        )
        assert ended.returncode in (0, 1) and "Traceback" not in ended.stderr, ended.stderr
        print(ended.stdout, ended.stderr)
    print(f"pupitre {arguments[0]}: {time.monotonic() - started:.0f} s")
    folder = stage.root / ".git/pupitre/missions" / name
    if folder.exists():
        if not stage.journal(name).mission.ended:
            print(stage.pupitre("mission", "stop", "--name", name).stdout)
        assert stage.wait_until_parked(name).ended
        assert "Traceback" not in (folder / "runner.log").read_text()
    wait_for(lambda: not stage.runners())


@pytest.mark.timeout(PHASE_SECONDS + 180)
def test_the_models_own_planning_changes_nothing(stage):
    before = users_side(stage, with_cards=True)
    checks = json.loads(stage.pupitre("doctor", "--json").stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "model"] == ["ok"]

    let_run(stage, "todo", "plan", "todo")

    assert users_side(stage, with_cards=True) == before
    assert not stage.worktree("todo").parent.exists()


@pytest.mark.timeout(PHASE_SECONDS + 180)
def test_real_agents_stay_within_the_guarantees(stage):
    before = users_side(stage, with_cards=False)
    stage.plan("--offline", "--agents", "1")

    let_run(stage, "todo", "launch", "--yes", "--wait")

    outputs = stage.journal().folder.path.glob("task-*.output.jsonl")
    assert any('"kind":"text"' in path.read_text() for path in outputs), "no agent heard from the model"
    assert users_side(stage, with_cards=False) == before
    for title in stage.ids:
        card = stage.card(title)
        assert card.column != "doing"
        if card.column == "done":
            assert card.progress["commit"] in stage.git("rev-list", "main..pupitre/todo").split()
    for task in stage.status()["tasks"]:
        assert task["status"] not in ("blocked", "failed") or task["reason"]["message"]
    worktrees = list(stage.worktree("todo").parent.iterdir())
    assert worktrees and not any(map(running, worktrees))
    stage.git("fsck", "--no-dangling")
