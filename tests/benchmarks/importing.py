"""`pupitre import`, start-up included, beside a loop that only writes the same files."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figures import Figure

TARGET, TARGET_CARDS = 3, 10_000
RUNS = 3


def seconds_to_import_and_to_write(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = (f"{n},Card {n} with a title of ordinary length,To do,api,Some words about it.\n" for n in range(count))
        (folder / "cards.csv").write_text("id,title,status,labels,description\n" + "".join(rows))
        start = time.perf_counter()
        command = [sys.executable, "-m", "kanban", "-C", name, "import", "cards.csv"]
        subprocess.run(command, env={"HOME": name, "PATH": os.environ["PATH"]}, check=True, capture_output=True)
        imported = time.perf_counter() - start

        cards = {path.name: path.read_bytes() for path in folder.glob("boards/main/cards/*.toml")}
        assert len(cards) == count
        (folder / "plain").mkdir()
        start = time.perf_counter()
        for file, content in cards.items():
            (folder / "plain" / file).write_bytes(content)
        return imported, time.perf_counter() - start


def measure(count):
    runs = sorted((seconds_to_import_and_to_write(count) for _ in range(RUNS)), key=lambda run: run[0] / run[1])
    imported, written = runs[RUNS // 2]
    within = TARGET if count == TARGET_CARDS else None
    return [Figure(f"import, {count:,} cards", imported, "s", {"writing alone": written}, within=within, charted=True)]
