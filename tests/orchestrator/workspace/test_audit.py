import json
import shutil

import pytest

from orchestrator.service.live.landed_cards import LandedCards
from orchestrator.workspace.git.landed_work import Landings
from orchestrator.workspace.git.repository import Repository

LINES = "".join(f"line {number}\n" for number in range(30))


@pytest.fixture
def edit(root, git):
    def commit(old, new):
        (root / "shop.txt").write_text((root / "shop.txt").read_text().replace(old, new))
        git("commit", "-qm", f"Write {new}", "shop.txt")

    return commit


@pytest.fixture
def cards(root, store, git, edit):
    """Two Done cards of an unmerged mission, the second of which rewrote the line of the first."""
    (root / "shop.txt").write_text(LINES)
    git("init", "-qb", "main")
    git("add", "--all")
    git("commit", "-qm", "Open")
    git("branch", "pupitre/todo")
    commits = {}
    for card, old in (("first", "line 0"), ("second", "first")):
        git("switch", "-qc", card, "pupitre/todo")
        edit(old, card)
        git("switch", "-q", "pupitre/todo")
        git("merge", "--no-ff", card, "-m", f"Merge\n\nPupitre-Mission: todo\nPupitre-Card: {card}")
        git("branch", "-D", card)
        commits[card] = git("rev-parse", "HEAD")
    git("switch", "-q", "main")
    for card, commit in commits.items():
        write_card(store, card, commit=commit)
    return commits


def write_card(store, card, folder="cards", **progress):
    keys = {"mission": "todo", "status": "merged", "branch": "pupitre/todo"} | progress
    (store.folder / folder).mkdir(exist_ok=True)
    (store.folder / folder / f"{card}.toml").write_text(
        f'title = "{card}"\ncolumn = "done"\n[progress]\n'
        + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
    )


def audit(pupitre, key, **how):
    return {
        found["card"]: found[key] for found in json.loads(pupitre("mission", "audit", "--json", **how).stdout)["cards"]
    }


@pytest.mark.parametrize(("way", "evidence"), [("merge", "ancestor"), ("squash", "content"), ("rebase", "content")])
def test_work_lands_in_a_branch_that_moves_before_and_after(root, store, cards, git, edit, way, evidence):
    for number in range(10, 25):
        edit(f"line {number}\n", f"mine {number}\nand more\n")
    landings, badge = Landings(Repository(root)), LandedCards(root)
    assert not landings.of_cards("HEAD", store.snapshot().cards) and not badge.among(store.snapshot().cards)

    if way == "rebase":
        git("switch", "-q", "--detach", "pupitre/todo")
        git("rebase", "main")
        git("switch", "-qC", "main")
    else:
        git("merge", "--squash" if way == "squash" else "--no-commit", "pupitre/todo")
    git("add", "--all")
    git("commit", "-qm", "Take the mission, with its cards")
    edit("second", "third")
    git("branch", "-D", "pupitre/todo")

    assert landings.of_cards("HEAD", store.snapshot().cards) == dict.fromkeys(cards, evidence)
    assert badge.among(store.snapshot().cards) == set(cards.values())


def test_half_a_mission_is_not_the_whole(root, cards, git):
    git("merge", "--squash", cards["first"])
    git("commit", "-qm", "Only the first")

    assert Landings(Repository(root)).find("HEAD", cards.values()) == {cards["first"]: "content"}


def test_false_claims_are_each_named(root, store, cards, pupitre):
    store.add({"title": "By hand", "column": "done"})
    said = pupitre("mission", "audit", "--name", "todo").stdout
    assert said.count("not in your branch yet") == 2
    write_card(store, "copied", "archive", commit=cards["first"])
    write_card(store, "dragged", status="blocked")
    write_card(store, "option", commit="--output=written")
    write_card(store, "expression", commit="pupitre/todo")
    write_card(store, "invented", commit="a" * 40)
    write_card(store, "first", commit=cards["first"], branch="pupitre/todo~1")
    (store.folder / "cards/broken.toml").write_text("title = ")

    assert audit(pupitre, "fault", status=1) == {
        "second": None,
        "copied": "not_named",
        "dragged": "never_merged",
        "option": "no_commit",
        "expression": "no_commit",
        "invented": "commit_absent",
        "first": "on_no_branch",
        "broken": "unreadable",
    }
    assert "Not shown: 7. Done without a mission: 1." in pupitre("mission", "audit", status=1).stdout
    assert not (root / "written").exists()
    assert "todo" in pupitre("mission", "audit", "--name", "tod", status=1).stderr


def test_clones_say_how_much_they_can_show(root, store, cards, git, edit, pupitre, tmp_path):
    def clone(name, *options):
        git("clone", "-q", *options, root.as_uri(), tmp_path / name)
        return tmp_path / name

    git("add", "--all")
    git("commit", "-qm", "The cards")
    assert audit(pupitre, "in_mission_branch", cwd=clone("whole")) == dict.fromkeys(cards, True)

    git("merge", "--squash", "pupitre/todo")
    git("commit", "-q", "--no-edit")
    git("branch", "-D", "pupitre/todo")
    edit("second", "third")
    assert pupitre("mission", "audit", cwd=clone("gone")).stdout.count("weaker evidence") == 2
    assert audit(pupitre, "fault", cwd=clone("cut", "--depth=1"), status=1) == dict.fromkeys(cards, "shallow")

    shutil.copy(*(tmp_path / "gone" / store.path(card).relative_to(root) for card in cards))
    assert audit(pupitre, "fault", cwd=tmp_path / "gone", status=1) == {"first": None, "second": "commit_absent"}


def test_a_real_mission_is_squashed_then_cleaned_and_audited_without_its_journal(stage):
    stage.add("login", "cart")
    stage.plan("--offline")
    stage.pupitre("launch", "--yes", "--wait")
    assert "not merged" in stage.pupitre("mission", "clean").stdout
    stage.git("merge", "--squash", "pupitre/todo")
    stage.git("add", "--all")
    stage.git("commit", "-qm", "The mission")

    assert "Removed" in stage.pupitre("mission", "clean").stdout and not stage.worktree("todo").exists()
    shutil.rmtree(stage.root / ".git/pupitre")
    assert list(audit(stage.pupitre, "evidence").values()) == ["content"] * 2


def merge_many(root, git, numbers):
    """One merge on the mission branch for each number, of a file of its own. Returns the merges, oldest first."""
    stream = "reset refs/heads/pupitre/todo\nfrom refs/heads/pupitre/todo^0\n"
    for number in numbers:
        heading = f"committer T <t@example.invalid> {1_800_000_000 + number} +0000\ndata 0\n"
        change = f"M 644 inline {number}.txt\ndata {len(str(number))}\n{number}\n"
        stream += f"commit refs/work\nmark :1\n{heading}from refs/heads/pupitre/todo\n{change}"
        stream += f"commit refs/heads/pupitre/todo\n{heading}merge :1\n{change}"
    Repository(root).git("fast-import", "--quiet", "--force", stdin=stream)
    return git("rev-list", "--first-parent", "--reverse", f"-{len(numbers)}", "pupitre/todo").split()


@pytest.mark.parametrize("updated", [False, True])
def test_a_users_commit_costs_no_command_for_each_merge(root, cards, git, edit, monkeypatch, updated):
    merges = merge_many(root, git, range(20))
    if updated:
        edit("line 10", "taken")
        git("switch", "-q", "pupitre/todo")
        git("merge", "-q", "--no-edit", "main")
        git("switch", "-q", "main")
    merges += merge_many(root, git, range(20, 40))
    edit("line 20", "mine")
    repository, commands = Repository(root), []
    attempt = repository.attempt
    monkeypatch.setattr(repository, "attempt", lambda *given, **how: commands.append(given) or attempt(*given, **how))

    assert Landings(repository).find("HEAD", merges) == {}
    assert len(commands) < 15

    git("merge", "--squash", merges[24])
    git("commit", "-qm", "Part of it")
    assert Landings(repository).find("HEAD", merges) == dict.fromkeys(merges[:25], "content")
