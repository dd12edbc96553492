"""Play the demo's rehearsal in the real board, by its keys, and save the README's animation.

Usage: python -m scripts.recording [PATH]

It takes about two minutes, and needs the fonts DejaVu Sans Mono and Fira Code.
"""

import asyncio
import io
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from kanban.storage.project import open_board
from orchestrator.demo.project import CHECK, open_demo
from orchestrator.demo.rehearsing import rehearsing
from orchestrator.journal.lookup import journals
from orchestrator.service import steering
from orchestrator.service.following import wait_for_runner
from orchestrator.service.handle import handle_of
from orchestrator.workspace.git.repository import Repository
from scripts.screens import as_png
from tests.kanban.tui.driver import Driver, opened

ANIMATION = Path(__file__).resolve().parent.parent / "docs/demo.gif"
LABEL = "Rehearsal, with scripted replies"
SIZE = (150, 34)
ZOOM = 0.75
MOST_BYTES = 1_500_000
MISSION_SECONDS = 300
# While the mission runs, a frame is taken this often, and shown for this long.
TAKEN_SECONDS, SHOWN_SECONDS = 1.5, 0.5


@dataclass
class Frame:
    svg: str
    seconds: float


class Camera:
    def __init__(self, board: Driver, private: list[str]) -> None:
        self._board = board
        self._private = private
        self.frames: list[Frame] = []

    async def shoot(self, caption: str, seconds: float) -> None:
        await self._board.pilot.pause()
        if shown := [path for path in self._private if path in self._board.text]:
            sys.exit(f"{shown[0]} is on screen:\n{self._board.text}")
        self.frames.append(Frame(self._board.app.export_screenshot(title=f"{LABEL} · {caption}"), seconds))


async def play(root: Path) -> list[Frame]:
    async with opened(root, SIZE) as board:
        # By their first folder, since a long path may be cut or wrapped.
        camera = Camera(board, [f"/{path.parts[1]}/" for path in (root, Path(sys.executable), ANIMATION)])
        await board.sees("o Mission", "Rehearsal")
        await board.press("right")
        await camera.shoot("seven cards to do", 2)
        await board.press("m")
        await board.sees("Planifier avec l'orchestrateur")
        await camera.shoot("m opens the column's menu", 2.5)
        await board.press("enter")
        await board.sees("Launch the mission")
        await camera.shoot("the plan; nothing has started", 4)
        await board.press("end")
        await board.sees("What you approve")
        await camera.shoot("y gives the green light", 3)
        await board.press("y")
        await board.until(lambda: board.on_board)
        async with asyncio.timeout(MISSION_SECONDS):
            while "· finished ·" not in board.text:
                await camera.shoot("agents at work, sped up", SHOWN_SECONDS)
                await asyncio.sleep(TAKEN_SECONDS)
        await board.sees("Done 7")
        board.app.clear_notifications()
        await camera.shoot("every card is merged into the mission's branch", 3)
        await board.press("o")
        await board.sees("Land it in your branch")
        await board.press("D")
        await board.sees(" files · +")
        await camera.shoot("o, then D: the diff to review", 2.5)
        await board.press("n", "n", "n")
        await camera.shoot("o, then D: the diff to review", 3)
        await board.press("escape")
        await board.sees("Land it in your branch")
        await board.press("P")
        await board.sees("Merge pupitre/")
        await camera.shoot("P lands it, once you agree", 3.5)
        await board.press("y")
        await board.sees("Landed in")
        await camera.shoot("the work is in your branch", 4)
        return camera.frames


def build_demo(folder: Path) -> Path:
    """The plan shows the board's check, which would name this interpreter by its whole path."""
    root = open_demo(folder / "shop")
    settings = open_board(root).folder / "board.toml"
    settings.write_text(settings.read_text().replace(CHECK, "python3 -m unittest"))
    Repository(root).git("commit", "--quiet", "--all", "--amend", "--no-edit", author="Pupitre")
    return root


def as_gif(frames: list[Frame]) -> bytes:
    pictures = [Image.open(io.BytesIO(as_png(frame.svg, ZOOM))).convert("RGB") for frame in frames]
    # One palette for all and no dithering, so that a frame stores only what changed.
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (0, height * index))
    palette = sheet.quantize(128, Image.Quantize.FASTOCTREE)
    first, *others = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    gif = io.BytesIO()
    durations = [round(frame.seconds * 1000) for frame in frames]
    first.save(gif, "GIF", save_all=True, append_images=others, duration=durations, loop=0, optimize=True)
    return gif.getvalue()


def main() -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else ANIMATION
    for name in [name for name in os.environ if name.startswith(("PUPITRE_", "XDG_")) or name == "NO_COLOR"]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        # An empty home, so that nobody's settings, theme or name is in the picture.
        os.environ.update(HOME=f"{folder}/home", PUPITRE_LANG="en")
        Path.home().mkdir()
        root = build_demo(Path(folder).resolve())
        with rehearsing(root):
            try:
                frames = asyncio.run(play(root))
            finally:
                for handle in map(handle_of, journals(root)):
                    if handle.has_runner and not handle.mission.ended:
                        steering.stop(handle)
                    wait_for_runner(handle)  # The runner must leave before its folder does.
    gif = as_gif(frames)
    if len(gif) > MOST_BYTES:
        sys.exit(f"The animation would weigh {len(gif):,} bytes. Raise TAKEN_SECONDS, or lower ZOOM.")
    path.write_bytes(gif)
    print(f"{path}: {len(frames)} frames, {sum(frame.seconds for frame in frames):.0f} s, {len(gif):,} bytes")


if __name__ == "__main__":
    main()
