"""Play the demo's rehearsal in the real board, and save the README's picture in mid-mission.

Usage: python -m scripts.screenshot [PATH]
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from kanban.project import open_board
from kanban.snapshot import Snapshot
from kanban.tui.app import BoardApp
from orchestrator.cli.following import updates
from orchestrator.cli.planning import column_cards, give_green_light, make_plan
from orchestrator.demo.project import open_demo
from orchestrator.demo.rehearsing import rehearsing
from orchestrator.runner.client import send
from orchestrator.runner.planning import PlanRequest
from scripts.screens import save_png

PICTURE = Path(__file__).resolve().parent.parent / "docs/board.png"
SIZE = (160, 32)
PATIENCE_SECONDS = 90


def is_mid_mission(snapshot: Snapshot) -> bool:
    queued, doing, done = (snapshot.columns[name] for name in ("todo", "doing", "done"))
    return bool(queued) and len(done) >= 2 and len(doing) == 3 and all(card.progress.get("step") for card in doing)


async def photograph(root: Path, path: Path) -> None:
    app = BoardApp(root)
    async with app.run_test(size=SIZE) as pilot, asyncio.timeout(PATIENCE_SECONDS):
        while not is_mid_mission(app.board.view.snapshot):
            await asyncio.sleep(0.05)
        await pilot.pause()
        save_png(app, path)


def main() -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else PICTURE
    os.environ.setdefault("PUPITRE_LANG", "en")
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder:
        root = open_demo(Path(folder).resolve() / "shop")
        store = open_board(root)
        with rehearsing(root):
            journal = make_plan(store, PlanRequest(*column_cards(store, "todo")))
            give_green_light(journal, yes=True)
            try:
                asyncio.run(photograph(root, path))
            finally:
                if journal.folder.has_runner():
                    send(journal.folder, "stop")
                list(updates(journal))  # The runner must leave before its folder does.
    print(path)


if __name__ == "__main__":
    main()
