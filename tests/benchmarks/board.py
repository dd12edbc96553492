"""The board beside Backlog.md (`backlog`) and Taskwarrior (`task`), on the same cards, in one run.

Usage: python -m tests.benchmarks.board [CARDS]...
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from kanban import edits
from kanban.project import create_board
from tests.benchmarks.terminal import Terminal

SIZES = (100, 1000, 10_000)
DESCRIPTION = "Some words about what is wanted, and why it matters to the people who asked for it.\n" * 3
FIRST = "Alphacard"
SETTLING_SECONDS = 2.1  # Pupitre caches no file younger than 2 s; a real board is older.


def title(number):
    return FIRST if number == 1 else f"Card {number} with a title of ordinary length"


class Tool:
    screen = None

    def __init__(self, folder, cards):
        self.folder = folder / "project"
        self.folder.mkdir(parents=True)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = {"PATH": path, "HOME": str(folder), "LANG": "C.UTF-8"}
        self.run(["git", "init", "-q"])
        self.fill(cards)

    def run(self, command, **options):
        start = time.perf_counter()
        subprocess.run(command, cwd=self.folder, env=self.environment, check=True, capture_output=True, **options)
        return time.perf_counter() - start


class Pupitre(Tool):
    name, program, screen = "Pupitre", "pupitre", ["pupitre"]

    def fill(self, cards):
        store = create_board(self.folder)
        for number in range(1, cards + 1):
            column = ("done", "todo", "backlog")[number % 3]
            fields = {"title": title(number), "column": column, "rank": f"m{number:06}", "labels": ["api"]}
            store.path(f"c{number:05}-card").write_bytes(edits.new_card(fields | {"description": DESCRIPTION}))
        self.first_file = store.path("c00001-card")

    def commands(self, turn):
        move = ["pupitre", "move", "c00050", ("review", "done")[turn % 2]]
        return {"list": ["pupitre", "list"], "add": ["pupitre", "add", "New"], "move": move}


class Backlog(Tool):
    name, program, screen = "Backlog.md", "backlog", ["backlog", "board"]

    def fill(self, cards):
        self.run(["backlog", "init", "Bench", "--defaults", "--integration-mode", "none"])
        for setting in ("remoteOperations", "checkActiveBranches"):  # Its quickest configuration.
            self.run(["backlog", "config", "set", setting, "false"])
        for number in range(cards, 0, -1):
            status = ("Done", "To Do", "In Progress")[number % 3]
            self.first_file = self.folder / "backlog/tasks" / f"task-{number} - Card.md"
            self.first_file.write_text(
                f"---\nid: TASK-{number}\ntitle: {title(number)}\nstatus: {status}\nassignee: []\n"
                f"created_date: '2026-01-01'\nlabels:\n  - api\ndependencies: []\nordinal: {number}000\n---\n\n"
                f"## Description\n\n{DESCRIPTION}"
            )

    def commands(self, turn):
        return {
            "list": ["backlog", "task", "list", "--plain"],
            "add": ["backlog", "task", "create", "New"],
            "move": ["backlog", "task", "edit", "50", "--status", ("In Progress", "Done")[turn % 2]],
        }


class Taskwarrior(Tool):
    name, program = "Taskwarrior", "task"

    def fill(self, cards):
        (self.folder.parent / ".taskrc").write_text(f"data.location={self.folder}\nconfirmation=off\n")
        notes = [{"entry": "20260101T000000Z", "description": DESCRIPTION}]
        tasks = [
            {
                "description": title(n),
                "project": ("done", "todo", "backlog")[n % 3],
                "tags": ["api"],
                "annotations": notes,
            }
            for n in range(1, cards + 1)
        ]
        self.run(["task", "import"], input=json.dumps(tasks).encode())

    def commands(self, turn):
        move = ["task", "50", "modify", f"project:{('review', 'done')[turn % 2]}"]
        return {"list": ["task", "minimal"], "add": ["task", "add", "New"], "move": move}


def measure_commands(tool, runs):
    figures = {"list, first run (s)": tool.run(tool.commands(0)["list"])}
    for name in ("list", "add", "move"):
        figures[f"{name} (s)"] = median(tool.run(tool.commands(turn)[name]) for turn in range(runs))
    return figures


def measure_screen(tool, runs):
    starts = []
    for _ in range(runs - 1):
        with Terminal(tool.screen, tool.folder, tool.environment) as terminal:
            starts.append(terminal.seconds_until(FIRST))
    with Terminal(tool.screen, tool.folder, tool.environment) as terminal:
        starts.append(terminal.seconds_until(FIRST))
        terminal.settle(2 + starts[-1])
        figures = {"first frame (s)": median(starts), "memory (MB)": terminal.megabytes()}
        original, delays = tool.first_file.read_text(), []
        for letter in "BCD"[:runs]:
            terminal.settle(2.5)
            tool.first_file.write_text(original.replace(FIRST, letter * 9))
            delays.append(terminal.seconds_until(letter * 9))
        figures["outside edit on screen (s)"] = median(delays)
        terminal.settle(3 + starts[-1])
        figures["idle (% of a core)"] = terminal.idle_percent(20)
        figures["key press (ms)"] = median(terminal.seconds_to_draw("\x1b[B") for _ in range(9)) * 1000
    return figures


def measure(sizes=SIZES):
    """Figures by (measure, cards), then by tool."""
    results = {}
    for kind in (Pupitre, Backlog, Taskwarrior):
        if kind is not Pupitre and not shutil.which(kind.program):
            print(f"{kind.name} is left out: {kind.program} is not on PATH.", file=sys.stderr)
            continue
        for cards in sizes:
            with tempfile.TemporaryDirectory() as folder:
                tool = kind(Path(folder), cards)
                time.sleep(SETTLING_SECONDS)
                runs = 3 if cards > 1000 and kind is not Pupitre else 5
                figures = measure_commands(tool, runs) | (measure_screen(tool, 3) if tool.screen else {})
            for name, value in figures.items():
                results.setdefault(name, {}).setdefault(cards, {})[kind.name] = value
    return results


def table(results):
    names = [kind.name for kind in (Pupitre, Backlog, Taskwarrior)]
    lines = [f"| Measure | Cards | {' | '.join(names)} | Backlog.md ÷ Pupitre |", "|---|--:|--:|--:|--:|--:|"]
    for name, by_size in results.items():
        for cards, found in by_size.items():
            cells = [f"{found[tool]:.3g}" if tool in found else "" for tool in names]
            ratio = (
                f"{found['Backlog.md'] / found['Pupitre']:.1f}" if found.get("Backlog.md") and found["Pupitre"] else ""
            )
            lines.append(f"| {name} | {cards:,} | {' | '.join(cells)} | {ratio} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table(measure([int(size) for size in sys.argv[1:]] or SIZES)))
