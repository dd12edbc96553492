"""What models are told of the repository and the cards, and what they cost."""

import base64
import io
import json

from PIL import Image

from orchestrator.rehearsal.exchange import call, reply
from tests.orchestrator.stage import bash, commit, report, wait_for


def png():
    Image.new("RGB", (3, 2), "red").save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def test_conventions_comments_and_images_reach_the_orchestrator_and_the_agent(stage, tmp_path):
    (stage.root / "AGENTS.md").write_text("Indent with three spaces.")
    (stage.store.folder / "mock.png").write_bytes(png())
    (stage.store.folder / "spec.txt").write_text("Round down.")
    (stage.root / "private.png").write_bytes(png() + b"private")
    (stage.store.folder / "link.png").symlink_to(stage.root / "private.png")
    (stage.store.folder / "loop.png").symlink_to("loop.png")
    attachments = ["mock.png", "spec.txt", "link.png", "../../private.png", "loop.png", "long" * 100]
    stage.add("login", comments=["Make it blue."], checklist=["Greets"], attachments=attachments)
    stage.model.turns["login"] = [reply(call("Read", file_path=str(stage.store.folder / "spec.txt")))]
    stage.run()
    for asked in (stage.model.orchestrator_asked[0], stage.model.asked["login"][0]):
        assert "three spaces" in json.dumps(asked.body["system"])
        assert "Make it blue." in asked.opening and "Greets" in asked.opening
        images = [block["source"]["data"] for block in asked.body["messages"][0]["content"] if "source" in block]
        assert images == [base64.b64encode(png()).decode()]
    assert "Round down." in stage.model.asked["login"][1].results["Read"]


def test_a_comment_needs_no_new_plan_and_reaches_the_agent_at_work_once(stage):
    stage.add("login")
    stage.model.hold("login")
    stage.model.turns["login"] = [reply(bash("true"))]
    stage.plan("--offline")
    stage.pupitre("comment", stage.ids["login"], "Before the launch.")
    stage.pupitre("launch", "--yes")
    wait_for(lambda: "login" in stage.model.asked)
    stage.pupitre("comment", stage.ids["login"], "Make it green.")
    wait_for(lambda: any("green" in message for message in stage.task("login").messages))
    stage.model.release()
    assert stage.wait_until_parked().phase == "finished"
    told = json.dumps(stage.model.asked["login"][-1].body["messages"])
    assert told.count("Make it green.") == 1 and "Before the launch." in told


def test_tasks_that_add_to_the_changelog_run_together_and_cost_one_turn_after_the_launch(stage):
    (stage.root / "CHANGELOG.md").write_text("# Changes\n")
    stage.git("add", "-A")
    stage.git("commit", "-qm", "Changelog")
    stage.settings(auto_merge=True)
    stage.add(*(titles := ["a", "b", "c"]))
    for title in titles:
        stage.model.fields[title] = {"files": ["CHANGELOG.md", f"{title}.txt"]}
        stage.model.turns[title] = [reply(commit("CHANGELOG.md", f"# Changes\n- {title}\n"), report())]
    stage.model.hold(*titles)
    stage.launch()
    planning = len(stage.model.orchestrator_asked)
    stage.model.on_news = lambda asked: reply(call("finish", summary="Done.")) if "finish_owed" in asked.news else None
    wait_for(lambda: len(stage.model.asked) == 3)
    stage.model.release()
    assert stage.wait_until_parked().phase == "finished"
    assert sorted(stage.git("show", "pupitre/todo:CHANGELOG.md").splitlines()) == ["# Changes", "- a", "- b", "- c"]
    assert len(stage.model.orchestrator_asked) == planning + 1


def test_the_orchestrator_is_not_told_again_what_its_merge_returned(stage):
    stage.add("a", "b")
    stage.model.fields["b"] = {"needs": ["a"]}
    stage.run()
    assert stage.model.heard('"reported_done"') and not stage.model.heard('"event":"merged"')


def test_a_report_with_uncommitted_files_is_refused_once_and_the_account_stays_whole(stage):
    stage.settings(check="test -e fixed.txt -o ! -e login.txt")
    stage.add("login")
    first = report(summary="Added the form.", manual_checks=["Log in"])
    stage.model.turns["login"] = [
        reply(commit("login.txt", "hi"), bash("echo x > forgotten.txt"), first),
        reply(bash("git add -A && git commit -qm More"), first),
        reply(commit("fixed.txt", "yes"), report(summary="Mended the check.")),
    ]
    stage.run("--offline")
    assert "forgotten.txt" in stage.model.asked["login"][1].results["report"]
    assert "forgotten.txt" in stage.files_on()
    progress = stage.card("login").progress
    assert (progress["summary"], progress["manual_checks"]) == ("Added the form.\n\nMended the check.", ["Log in"])
    assert progress["summary"] in stage.pupitre("mission", "summary").stdout
