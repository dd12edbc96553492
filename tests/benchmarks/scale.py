"""A large mission, a long journal and floods of output, beside a quiet board or a quarter of the size."""

import os
import time
from contextlib import contextmanager
from statistics import median, quantiles

import msgspec

from kanban.storage.documents import edits
from orchestrator.journal.reader import Journal
from orchestrator.journal.upgrades import Entry
from orchestrator.mission import events as ev
from orchestrator.mission.state import Usage
from orchestrator.rehearsal.exchange import reply, text
from tests.benchmarks.board import SETTLING_SECONDS
from tests.benchmarks.figures import Figure
from tests.benchmarks.missions import AGENTS, staged
from tests.benchmarks.terminal import Terminal
from tests.benchmarks.tools import DESCRIPTION
from tests.orchestrator.runtimes.programs import add_on, definition
from tests.orchestrator.stage import Model, bash, commit, report, wait_for

CARDS, TASKS, EVENTS, PRINTED = 10_000, 400, 100_000, 1_000_000_000
FLOODS = ("yes 'Some words that an agent prints.'", "cat /dev/zero")  # Many lines, and a single one.
# Keys to press in turn, each with words that it alone brings into sight.
ENDS = {"G": "Omegacard", "g": "Alphacard"}
TABS = {"2": "eported", "1": "At work"}
# Each of these, and what it may take at most WITHIN times.
TARGETS = {
    "long journal: on the board (s)": "empty journal: on the board (s)",
    "key, board during it, median (ms)": "key, board at rest, median (ms)",
    "key, panel during it, median (ms)": "key, board at rest, median (ms)",
}
WITHIN = 2


class User(Terminal):
    def seconds_for(self, key, word):
        self.settle(0.3)
        os.write(self._screen, key.encode())
        return self.seconds_until(word, limit=40)

    def key_delays(self, keys, until):
        delays = []
        while not delays or not until(delays):
            delays += [self.seconds_for(key, word) for key, word in keys.items()]
        return delays


class Meter:
    """What a process has used, as last seen. It leaves out the programs that the process starts."""

    def __init__(self, process):
        self._process = process
        self.seconds = self.megabytes = 0

    def look(self):
        self.seconds = sum(self._process.cpu_times()[:2])
        self.megabytes = max(self.megabytes, self._process.memory_info().rss / 1e6)


def key_figures(where, delays):
    slow = quantiles(delays, n=10, method="inclusive")[-1]
    return {f"key, {where}, median (ms)": median(delays) * 1000, f"key, {where}, 9th decile (ms)": slow * 1000}


def seconds_of(stage, *arguments):
    start = time.perf_counter()
    stage.pupitre(*arguments)
    return time.perf_counter() - start


def fill_board(stage, cards, tasks):
    for number in range(cards):
        column, title = ("todo", f"task{number:03}") if number < tasks else ("backlog", f"Card {number}")
        title = {tasks: "Alphacard", cards - 1: "Omegacard"}.get(number, title)
        fields = {"title": title, "column": column, "rank": f"m{number:06}", "description": DESCRIPTION}
        stage.store.path(f"c{number:05}-card").write_bytes(edits.new_card(fields))
    time.sleep(SETTLING_SECONDS)
    stage.pupitre("list")


def pad_journal(folder, events):
    """After each of its steps, an agent is made to mark it again and again, and to use tokens."""
    entries = Journal(folder).read()
    steps = sum(isinstance(event, ev.StepChanged) for entry in entries for event in entry.events)
    repeats = -((sum(len(entry.events) for entry in entries) - events) // (2 * steps))
    lines = folder.journal.read_bytes().splitlines()[:1]
    for entry in entries:
        lines.append(msgspec.json.encode(entry))
        for step in (event for event in entry.events if isinstance(event, ev.StepChanged)):
            used = ev.Used(step.task, "scripted", Usage(10, 10))
            lines += [msgspec.json.encode(Entry(entry.at, [event], entry.format)) for event in (step, used)] * repeats
    folder.journal.write_bytes(b"\n".join(lines) + b"\n")


def seconds_to_show_the_mission(stage, environment):
    """From the start of `pupitre` to the mission's name in its title bar."""
    starts = []
    for _ in range(3):
        with User(["pupitre"], stage.root, environment) as user:
            starts.append(user.seconds_until("todo · "))
    return median(starts)


def run_watched(stage, environment, tasks):
    """All but the task that is held: half with the board on screen, and half with the panel."""
    with User(["pupitre"], stage.root, environment) as user:
        user.seconds_until("todo · ")
        user.settle(2)
        at_rest = user.key_delays(ENDS, lambda delays: len(delays) >= 30)
        figures = {"key, board at rest, median (ms)": median(at_rest) * 1000}
        start, journal = time.perf_counter(), stage.journal()
        stage.pupitre("launch", "--yes")
        runner = Meter(*stage.runners())

        def merged():
            runner.look()
            journal.read()
            assert journal.recorded.phase == "running", journal.recorded.reason
            return len(journal.recorded.having("merged"))

        figures |= key_figures("board during it", user.key_delays(ENDS, lambda _: merged() >= tasks // 2))
        user.seconds_for("o", "Reports")
        figures |= key_figures("panel during it", user.key_delays(TABS, lambda _: merged() == tasks - 1))
        return figures | {
            "mission (s)": time.perf_counter() - start,
            "its runner, processor (s)": runner.seconds,
            "its runner, peak (MB)": runner.megabytes,
            "its board and panel (MB)": user.megabytes(),
        }


def read_long_journal(stage, environment):
    figures = {
        "long journal: first `status` (s)": seconds_of(stage, "status"),
        "long journal: `status` (s)": seconds_of(stage, "status"),
        "long journal: `mission log` (s)": seconds_of(stage, "mission", "log"),
        "long journal: on the board (s)": seconds_to_show_the_mission(stage, environment),
    }
    with User(["pupitre"], stage.root, environment) as user:
        user.seconds_until("todo · ")
        user.seconds_for("o", "At work")
        return figures | {"long journal: Log tab (s)": user.seconds_for("3", ": merged")}


def measure_mission(share):
    model, tasks = Model(), max(int(TASKS * share), 4)
    model.hold("task000")
    # Once its conversation has been summarised, the script would take it for a new one and plan again.
    model.on_news = lambda asked: reply(text("Noted.")) if asked.turn == 0 and "# So far" in asked.opening else None
    with staged(model) as (stage, environment):
        fill_board(stage, int(CARDS * share), tasks)
        figures = {"`plan` (s)": seconds_of(stage, "plan", "todo", "--agents", str(AGENTS), "--max-cost", "1000")}
        figures["empty journal: on the board (s)"] = seconds_to_show_the_mission(stage, environment)
        figures |= run_watched(stage, environment, tasks)
        stage.kill_runners()
        model.release()
        pad_journal(stage.journal().folder, int(EVENTS * share))
        figures |= read_long_journal(stage, environment)
        figures["long journal: `mission resume` (s)"] = seconds_of(stage, "mission", "resume")
        mission = stage.wait_until_parked()
        assert mission.phase == "finished" and len(mission.having("merged")) == tasks, mission.reason
    return figures


@contextmanager
def flooding(runtime, command):
    """An agent that runs the command once the file `go` is in its worktree, beside another that never ends."""
    model = Model()
    model.hold("waits")
    command = f"until [ -e go ]; do sleep 0.05; done; rm go; {command}"
    model.turns["prints"] = [reply(bash(command), commit("done", "done"), report())]
    with staged(model) as (stage, environment):
        if runtime == "Bash":
            stage.add("prints")
        else:
            stage.configure(
                definition("floods", "sh", "-c", f"{command}; touch done; git add done; git commit -qm Done")
            )
            add_on(stage, "floods", "prints")
        stage.add("waits", minutes=1)
        stage.launch("--offline")
        wait_for(lambda: stage.task("prints").attempt.stage == "working" and "waits" in model.asked)
        yield stage, environment
        model.release()


def measure_flood(runtime, command):
    with flooding(runtime, command) as (stage, environment), User(["pupitre"], stage.root, environment) as user:
        user.seconds_until("todo · ")
        user.seconds_for("o", "At work")
        runner, task = Meter(*stage.runners()), stage.task("prints")
        runner.look()
        before = runner.seconds
        (stage.worktree(f"todo-{task.agent}") / "go").touch()

        def over(_delays):
            runner.look()
            return stage.task("prints").status == "merged"

        delays = user.key_delays(TABS, over)
        kept = sum(path.stat().st_size for path in stage.journal().folder.path.glob("task-*"))
        return {
            "flood: runner, processor (s)": runner.seconds - before,
            "flood: runner, peak (MB)": runner.megabytes,
            "flood: kept on disk (kB)": kept / 1e3,
            "flood: slowest key (ms)": max(delays) * 1000,
        }


def measure_floods(share):
    """Each figure is the worst of the four ways."""
    commands = [f"{source} | head -c {int(PRINTED * share)}" for source in FLOODS]
    ways = [measure_flood(runtime, command) for runtime in ("Bash", "command") for command in commands]
    return {title: max(way[title] for way in ways) for title in ways[0]}


def targets(measured):
    """The figures of `measure_mission` that have a target, each beside what it is compared with."""
    figures = []
    for title, other in TARGETS.items():
        name, unit = name_and_unit(title)
        figures.append(Figure(name, measured[title], unit, {name_and_unit(other)[0]: measured[other]}, within=WITHIN))
    return figures


def name_and_unit(title):
    return title.removesuffix(")").rsplit(" (", 1)


def measure(cards=CARDS):
    """The tasks, the events and the floods are in proportion to the cards."""
    quarter, whole = (measure_mission(share) | measure_floods(share) for share in (cards / CARDS / 4, cards / CARDS))
    figures = targets(whole)
    for title, value in whole.items():
        if title not in (*TARGETS, *TARGETS.values()):
            name, unit = name_and_unit(title)
            figures.append(Figure(name, value, unit, {"a quarter of the size": quarter[title]}))
    return figures
