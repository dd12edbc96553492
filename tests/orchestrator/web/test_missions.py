from urllib.parse import urlencode

import pytest

from orchestrator.journal.folder import mission_folders
from orchestrator.rehearsal.exchange import reply, text
from orchestrator.service import planning, running, steering
from orchestrator.service.team import launching
from orchestrator.web.visit import Visit
from tests.orchestrator.stage import commit, report, wait_for
from tests.orchestrator.web.client import hidden_fields, words_of

pytestmark = pytest.mark.long

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def site(stage, site):
    return site


def test_a_run_starts_only_what_was_shown(stage, client):
    stage.add("cart")
    address = f"/cards/{stage.ids['cart']}/run"
    shown = hidden_fields(client.act(address, 202))
    assert mission_folders(stage.root) == []
    stage.settings(setup="true # added meanwhile")
    again = client.act(address, 202, **shown)
    assert "has changed since it was shown" in words_of(again) and "added meanwhile" in words_of(again)
    assert mission_folders(stage.root) == []

    stage.model.turns["cart"] = [reply(text(HOSTILE), commit("<b>.html", HOSTILE), report(summary=HOSTILE))]
    page = client.act(address, **hidden_fields(again)).headers["x-go"]
    wait_for(lambda: "1 of 1 task merged" in client.read("/inbox"))
    task = urlencode({"task": next(iter(stage.journal("cart").mission.tasks))})
    for path in (page, f"{page}/task?{task}", f"{page}/changes", f"{page}/log", f"/cards/{stage.ids['cart']}"):
        html = client.get(path).text
        assert "&lt;" in html and "<script>" not in html and "<b>.html" not in html, path
    assert "The median took" in client.read("/flow")

    seen = hidden_fields(client.act(f"{page}/land", 202))
    stage.git("commit", "--allow-empty", "-qm", "Meanwhile")
    assert "has changed since it was shown" in words_of(client.act(f"{page}/land", 202, **seen))
    client.confirm(f"{page}/discard", reason="Not now")
    assert stage.journal("cart").mission.discarded and not (stage.root / "<b>.html").exists()


def test_a_plan_is_edited_launched_and_steered(stage, client):
    stage.add("cart", "guide", "prices")
    stage.model.hold("cart", "prices")
    page = client.act("/board/plan?column=todo&q=-prices").headers["x-go"]
    wait_for(lambda: "Launch the mission" in client.read(page))
    assert list(stage.mission.tasks) == ["cart", "guide"]

    client.confirm(f"{page}/edit?task=cart", level="high", minutes="7", owner="")
    assert "above zero" in client.confirm(f"{page}/edit?task=cart", 409, minutes="soon").text
    client.confirm(f"{page}/configure", minutes="0", max_cost="3", agents="1", router="on", setup="", check="true")
    client.act(f"{page}/launch", 409, first="1", revision="1")
    asked = client.act(f"{page}/launch", 202, first="1", revision=stage.mission.revision)
    assert stage.mission.launch is None
    client.act(f"{page}/launch", **hidden_fields(asked))
    wait_for(lambda: "cart" in stage.model.asked)
    settings, spec = stage.mission.settings, stage.task("cart").spec
    assert (spec.level, spec.minutes, settings.agents, settings.max_cost, settings.check) == ("high", 7, 1, 3, "true")

    client.site.catch_up()
    assert "12 min" in client.confirm(f"{page}/extend?task=cart", minutes="5").text
    client.confirm(f"{page}/add-card?card={stage.ids['prices']}")
    client.confirm(f"{page}/add-task", title="Tidy up", minutes="2", level="low", group="")
    client.confirm(f"{page}/drop?task=guide")
    client.act(f"{page}/interrupt?task=cart")
    assert [task.status for task in stage.mission.tasks.values()][:2] == ["paused", "dropped"]
    client.confirm(f"{page}/write?task=cart", message="Use cents.")
    stage.model.release()
    wait_for(lambda: "3 of 4 tasks merged" in client.read(page))
    assert "Use cents." in client.read(f"{page}/task?task=cart") and "cart: +5 min" in client.read(f"{page}/log")
    client.confirm(f"{page}/revert?task=cart")
    assert "cart.txt" not in stage.files_on()


def test_a_plan_that_fails_says_why(stage, client):
    stage.add("cart")
    stage.model.on_news = lambda _asked: reply(text("Nothing comes to mind."))
    page = client.act("/board/plan?column=todo").headers["x-go"]
    wait_for(lambda: client.site.alerts and client.get(page).status_code == 404 and client.site.failed_plans)
    assert "Nothing comes to mind." in words_of(client.get(page)) and mission_folders(stage.root) == []


def test_the_autopilot_is_turned_on_and_asks_for_consent(stage, client):
    asked = client.confirm("/board/autopilot?column=todo", 202, max_cost="2", hours="", way="directly")
    assert client.site.reading.autopilot is None
    client.act("/board/autopilot?column=todo", **hidden_fields(asked))
    try:
        assert "Autopilot on todo · $0.00 spent, $2.00 left" in client.read("/inbox")
        stage.store.path("pulled").write_text('title = "pulled"\ncolumn = "todo"\n')
        wait_for(lambda: "Read the card" in client.read("/inbox"))
        seen = hidden_fields(client.act("/cards/pulled/consent", 202))
        stage.store.path("pulled").write_text('title = "pulled"\ncolumn = "todo"\ndescription = "Rewritten."\n')
        again = client.act("/cards/pulled/consent", 202, **seen)
        assert "Rewritten." in again.text and not stage.model.asked
        client.act("/cards/pulled/consent", **hidden_fields(again))
        wait_for(lambda: "1 of 1 task merged" in client.read("/inbox"))
    finally:
        client.act("/board/stop-autopilot")
    wait_for(lambda: "Autopilot on todo" not in client.read("/inbox"))


def test_a_pull_requests_dialog_pushes_only_once_it_is_answered(stage, client):
    remote = stage.root.with_name("remote.git")
    stage.git("init", "-q", "--bare", remote)
    stage.git("remote", "add", "origin", remote)
    stage.git("push", "-qu", "origin", "main")
    stage.add("cart")
    stage.run("--offline")
    client.site.catch_up()
    asked = client.act("/missions/todo/propose", 202)
    assert "origin/pupitre/todo" in words_of(asked) and "pupitre/todo" not in stage.git("ls-remote", "origin")
    assert "Pushed." in words_of(client.act("/missions/todo/propose", 202, **hidden_fields(asked)))
    assert "pupitre/todo" in stage.git("ls-remote", "origin")


def test_a_visit_keeps_the_mission_as_it_first_saw_it(stage, site):
    stage.add("cart")
    stage.plan("--offline")
    site.catch_up()
    visit = Visit(site, {"mission": "todo"})
    steering.edit(visit.handle, next(iter(visit.handle.mission.tasks)), minutes=3)
    site.catch_up()
    assert visit.handle.mission.revision < Visit(site, {"mission": "todo"}).handle.mission.revision


def test_a_runner_stands_by_while_the_plan_is_read_and_takes_the_mission(stage, client):
    stage.add("cart")
    stage.plan("--offline")
    client.read("/missions/todo")
    (runner,) = wait_for(stage.runners)
    client.act("/missions/todo/launch", first=stage.mission.revision, revision=stage.mission.revision)
    assert stage.journal("todo").folder.last_holder().pid == runner.pid
    assert stage.wait_until_parked().having("merged")


def test_the_runner_that_stood_by_ends_once_the_plan_is_gone(stage, client):
    stage.add("cart")
    stage.plan("--offline")
    client.read("/missions/todo")
    (runner,) = wait_for(stage.runners)
    stage.journal("todo").folder.journal.unlink()
    client.site.catch_up()
    wait_for(lambda: not runner.is_running())


def test_saving_the_settings_keeps_the_autopilots_limit(stage, client):
    stage.add("cart")
    column, cards = planning.column_cards(stage.store, "todo")
    planning.open_plan(stage.store, planning.PlanRequest(column, cards, offline=True, autopilot=True))
    client.site.catch_up()
    client.confirm("/missions/todo/configure", minutes="0", max_cost="0", agents="2", setup="", check="")
    assert (stage.mission.settings.agents, stage.mission.settings.autopilot) == (2, True)


def test_any_title_makes_a_new_task(stage, client):
    stage.add("cart")
    stage.model.hold("cart")
    launching.launch(running.prepare_run(stage.store, [stage.card("cart")], "todo"))
    client.site.catch_up()
    for title in ("FAQ", "FAQ", "購物車"):
        client.confirm("/missions/todo/add-task", title=title)
    assert list(stage.mission.tasks)[1:] == ["faq", "faq-2", "task"]
