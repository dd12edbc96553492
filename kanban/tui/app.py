"""The application: a theme, and a board to show."""

from pathlib import Path

from textual.app import App

from kanban.project import open_board
from kanban.tui import themes
from kanban.tui.board_screen import BoardScreen


class BoardApp(App[None]):
    """A board that cannot be read is refused here, before the terminal is taken over."""

    TITLE = "Pupitre"
    CSS_PATH = "board.tcss"
    # The board opens its own palette, so that its commands cannot run from a plugin's screen.
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, start: Path, board_name: str | None = None) -> None:
        super().__init__()
        themes.install(self)
        self.board = BoardScreen(open_board(start, board_name))

    def get_default_screen(self) -> BoardScreen:
        return self.board


def run_board(start: Path, board_name: str | None) -> None:
    app = BoardApp(start, board_name)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
