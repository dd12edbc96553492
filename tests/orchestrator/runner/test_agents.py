import json

from orchestrator.rehearsal.exchange import call, reply
from tests.orchestrator.stage import KEY, bash, commit, report, wait_for


def test_cards_follow_their_agents_live(stage, model):
    stage.add("a", "b")
    stage.add("c", needs=[stage.ids["a"]])
    steps = reply(call("declare_steps", steps=["Read", "Write the tests"]), call("step", index=2, status="running"))

    def finish(asked):
        model.gates["b"].wait()
        return reply(commit("a.txt", "from a"), report(summary="Wrote a.", manual_checks=["Open a"]))

    model.turns = {"a": [steps, finish], "c": [reply(bash("cp a.txt c.txt; git add .; git commit -qm c"), report())]}
    model.hold("b")
    stage.launch("--offline", "--agents", "1")

    wait_for(lambda: stage.card("a").progress.get("step") == "2/2 Write the tests")
    assert (stage.titles_in("doing"), stage.titles_in("todo")) == (["a"], ["b", "c"])
    assert stage.card("a").progress["agent"] == "athena"
    assert stage.card("b").progress["reason"] == "Waits for a free agent."
    status = stage.status()
    assert [task["reason"] and task["reason"]["code"] for task in status["tasks"]] == [None, "no_free_agent", "needs"]
    assert (status["state"], status["agents"][0]["task"]) == ("running", stage.ids["a"])
    assert "under way" in stage.pupitre("plan", "todo", "--offline", status=1).stderr

    model.release()
    assert stage.wait_until_parked().phase == "finished"
    assert stage.titles_in("done") == ["a", "b", "c"] and not model.orchestrator_asked
    progress = stage.card("a").progress
    assert (progress["summary"], progress["manual_checks"], progress["from"]) == ("Wrote a.", ["Open a"], "todo")
    assert stage.git("show", "pupitre/todo:c.txt") == "from a"
    assert stage.git("log", "-1", "--format=%an", "pupitre/todo^2").endswith("(Pupitre)")


def test_an_agent_stays_in_its_worktree_and_sees_the_live_board_but_not_the_key(stage, model):
    stage.add("a")
    tries = reply(
        call("Write", file_path=str(stage.root / "README.md"), content="overwritten"),
        call("Read", file_path="../../shop/README.md"),
        call("Edit", file_path=".git", old_string="gitdir", new_string="x"),
        bash("env; pupitre add Intruder; echo status=$?"),
    )
    model.turns["a"] = [tries, reply(bash("pupitre list --json"))]
    stage.run("--offline")

    first, tried, listed = model.asked["a"]
    assert "no dependencies are installed" in first.opening
    assert set(first.tools) >= {"Read", "Write", "Edit", "Glob", "Grep", "Bash", "declare_steps", "step", "report"}
    assert "outside" in tried.results["Write"] and "outside" in tried.results["Read"]
    assert "belongs to git" in tried.results["Edit"]
    assert "ANTHROPIC" not in tried.results["Bash"] and KEY not in tried.results["Bash"]
    assert "read-only" in tried.results["Bash"] and "status=1" in tried.results["Bash"]
    assert [card["title"] for card in json.loads(listed.results["Bash"])["cards"]] == ["a"]
    assert (stage.root / "README.md").read_text() == "A shop.\n"


def test_setup_prepares_each_worktree_and_check_guards_each_merge(stage, model):
    stage.settings(setup="echo run >> prepared", check="test -f prepared && ! cat bad.txt")
    stage.add("good", "bad", "later")
    model.turns["later"] = [reply(bash("cp prepared later.txt; git add later.txt; git commit -qm later"), report())]
    result = stage.run("--offline", "--agents", "1", status=1)

    assert stage.files_on() == ["README.md", "good.txt", "later.txt"]
    assert stage.git("show", "pupitre/todo:later.txt") == "run"
    assert (stage.worktree("todo") / "prepared").exists()
    assert (stage.titles_in("done"), stage.titles_in("blocked")) == (["good", "later"], ["bad"])
    assert stage.card("bad").progress["reason"] == "The check fails once this is merged:\nbad\n(exit status 1)"
    assert "reason" not in stage.card("good").progress
    assert "Nothing can go on without you" in result.stderr and stage.status()["state"] == "paused"
