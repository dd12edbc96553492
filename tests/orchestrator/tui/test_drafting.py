"""The panel's sheets cost what has changed, and say what a new panel would."""

from orchestrator.journal.folder import MissionFolder
from orchestrator.journal.reader import append_entry, create_journal
from orchestrator.mission import events as ev
from orchestrator.mission.apply import apply, opened
from orchestrator.mission.reasons import Code, Reason
from orchestrator.service.live import log_tail
from orchestrator.service.live.log_tail import LogTail
from orchestrator.tui.panel.sheets import TaskRows, report_rows
from orchestrator.tui.panel.team import listed_rows
from tests.orchestrator.mission.bench import Bench, task


def test_kept_rows_are_those_of_a_new_panel_after_each_event():
    bench = Bench(agents=2).launch(task("a"), task("b", needs=("a",)), task("c"), task("d"), task("e"))
    bench.accomplish("a")
    bench.report("c", "failed")
    mission, listed, reports = opened(bench.events[0]), TaskRows(listed_rows), TaskRows(report_rows)
    for event in [*bench.events[1:], ev.Paused(Reason(Code.BUDGET_SPENT)), ev.Ended("stopped", "", "user")]:
        mission = apply(mission, event)
        for each in mission.tasks.values():
            assert listed.of(each, mission) == TaskRows(listed_rows).of(each, mission)
            assert not each.report or reports.of(each, mission) == TaskRows(report_rows).of(each, mission)


def test_only_the_task_that_changed_gets_new_rows():
    bench, made = Bench(agents=3).launch(task("a"), task("b"), task("c")), []
    rows = TaskRows(lambda each, _mission: made.append(each.id) or [])
    for change in (lambda: None, lambda: bench.report("b")):
        change()
        for each in bench.mission.tasks.values():
            rows.of(each, bench.mission)
    assert made == ["a", "b", "c", "b"]


def test_the_log_keeps_the_end_of_a_long_journal_and_says_that_it_is_cut(tmp_path, monkeypatch):
    folder = MissionFolder(tmp_path / "auth")
    create_journal(folder, Bench().events[0])
    monkeypatch.setattr(log_tail, "MOST_BYTES", folder.journal.stat().st_size + 1000)
    append_entry(folder, [ev.Messaged("a", "first")])
    tail = LogTail(folder)
    assert tail.read() and not tail.read()
    assert ([line for _at, line in tail.lines], tail.is_cut) == (["a: » first"], False)

    for text in ("long " * log_tail.MOST_BYTES, "x" * log_tail.MOST_BYTES, "last"):
        append_entry(folder, [ev.Messaged("a", text)])
    assert tail.read()
    assert ([line[:9] for _at, line in tail.lines], tail.is_cut) == (["a: » xxxx", "a: » last"], True)
