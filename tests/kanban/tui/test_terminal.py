import asyncio
import shutil
import subprocess

import psutil
import pytest

from tests.kanban.tui.driver import opened
from tests.orchestrator.stage import wait_for


@pytest.mark.skipif(shutil.which("tmux") is None, reason="tmux is not installed")
def test_closing_the_terminal_while_in_the_editor_leaves_no_board_running(store, tmp_path, monkeypatch):
    def tmux(*arguments):
        return subprocess.run(["tmux", "-S", "socket", *arguments], cwd=tmp_path, capture_output=True, text=True).stdout

    store.add({"title": "Login"})
    # An editor that takes the terminal for itself, as shells do, and so is the only one told of the hang-up.
    monkeypatch.setenv("EDITOR", "bash --norc -i #")
    tmux("new-session", "-d", "-c", str(store.root), "trap : HUP; pupitre; :")
    wait_for(lambda: "Login" in tmux("capture-pane", "-p"))
    (board,) = psutil.Process(int(tmux("display-message", "-p", "#{pane_pid}"))).children()
    try:
        tmux("send-keys", "e")
        wait_for(lambda: "bash-" in tmux("capture-pane", "-p"))
        tmux("kill-server")
        wait_for(lambda: not board.is_running() or board.status() == psutil.STATUS_ZOMBIE, 30)
    finally:
        if board.is_running():
            board.kill()


async def test_tasks_start_alike_on_every_python(root, store):
    loop = asyncio.get_running_loop()
    plain = lambda loop, coroutine, **options: asyncio.Task(coroutine, loop=loop, **options)  # noqa: E731
    loop.set_task_factory(getattr(asyncio, "eager_task_factory", plain))  # As Textual does in a real terminal.
    async with opened(root) as board:
        await board.sees("Backlog")
        assert loop.get_task_factory() is None
