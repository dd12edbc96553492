"""What the benchmarks say of given figures. Nothing is timed here."""

from xml.etree import ElementTree

import pytest

from scripts.reference import DOCS
from tests.benchmarks import inspection, scale
from tests.benchmarks.chart import chart
from tests.benchmarks.figures import Figure, table, with_block, with_usual_figures

FIGURES = [
    Figure("move", 0.25, "s", {"Backlog.md": 10, "Taskwarrior": 0.5}, lead=30, charted=True),
    Figure("mission <8>", 30, "s", {"ideal": 24}, within=1.1, charted=True),
    Figure("forecast", 1200.4, "ms", limit=100),
    Figure("add", 0.2, "s", {"Backlog.md": None}, lead=6),
]


def test_the_table_gives_each_figure_its_peer_ratio_target_and_result():
    _header, _rule, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table(FIGURES).splitlines())
    assert rows == [
        ["move", "0.25 s", "Backlog.md: 10 s", "40× less", "30× less", "met", "Taskwarrior: 0.5 s"],
        ["mission <8>", "30 s", "ideal: 24 s", "1.25× as much", "1.1× as much", "missed", ""],
        ["forecast", "1,200 ms", "", "", "100 ms", "missed", ""],
        ["add", "0.2 s", "Backlog.md: –", "", "6× less", "no peer", ""],
    ]


@pytest.mark.parametrize("target", [{"limit": 2}, {"lead": 4}, {"within": 0.25}])
def test_a_target_is_met_up_to_its_value(target):
    assert [Figure("a", value, "s", {"peer": 8}, **target).verdict for value in (2, 2.001)] == ["met", "missed"]


def test_a_busy_board_is_held_to_twice_a_quiet_one():
    measured = dict.fromkeys(scale.TARGETS.values(), 10) | dict(zip(scale.TARGETS, (15, 20, 21), strict=True))
    assert [figure.verdict for figure in scale.targets(measured)] == ["met", "met", "missed"]


def test_bars_are_in_proportion_and_a_miss_is_named():
    move, mission = ElementTree.fromstring(chart(FIGURES)).findall("{*}g")
    ours, backlog, taskwarrior = (float(bar.get("width")) for bar in move.findall("{*}rect"))
    assert (backlog / ours, taskwarrior / ours) == pytest.approx((40, 2))
    assert [text.text for text in mission.findall("{*}text")] == [
        *("mission <8>", "1.25× as much; target 1.1× as much: missed"),
        *("Pupitre", "30 s", "ideal", "24 s"),
    ]


def test_writing_the_manual_replaces_the_figures_and_keeps_the_method():
    page = (DOCS / "benchmarks.md").read_text()
    untargeted = Figure("a profile", 1, "s")
    written = with_usual_figures(with_block(page, "figures", "old table"), [*FIGURES, untargeted], "On 2 cores.")
    lead, others = written.split("<!-- end of lead -->")
    assert "| mission <8> " in lead and "| mission <8> " not in others and "1,200 ms" in others
    assert "old table" not in written and untargeted.name not in written
    assert written.endswith(page[page.index("<!-- end of figures -->") :])


def test_inspecting_a_task_takes_at_most_twice_the_git_commands_of_its_merge():
    (figure,) = inspection.measure()
    assert figure.value and figure.verdict == "met"
