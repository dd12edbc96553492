"""`pupitre import`, start-up included, beside a loop that only writes the same files.

Usage: python -m tests.benchmarks.importing [CARDS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 3


def main(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = (f"{n},Card {n} with a title of ordinary length,To do,api,Some words about it.\n" for n in range(count))
        (folder / "cards.csv").write_text("id,title,status,labels,description\n" + "".join(rows))
        start = time.perf_counter()
        command = [sys.executable, "-m", "kanban", "-C", name, "import", "cards.csv"]
        subprocess.run(command, env={"HOME": name, "PATH": os.environ["PATH"]}, check=True)
        imported = time.perf_counter() - start

        cards = {path.name: path.read_bytes() for path in folder.glob("boards/main/cards/*.toml")}
        (folder / "plain").mkdir()
        start = time.perf_counter()
        for file, content in cards.items():
            (folder / "plain" / file).write_bytes(content)
        written = time.perf_counter() - start
    ratio = imported / written
    print(
        f"{len(cards)} cards: import {imported:.2f} s, writing alone {written:.2f} s, {ratio:.1f}× (target {TARGET}×)"
    )
    return ratio > TARGET


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
