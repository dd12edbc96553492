"""Notify the user on the desktop, and through a command of their own. Both are best effort."""

import shutil
import subprocess
import sys
import threading
from contextlib import suppress

from kanban.model.text import one_line
from orchestrator.base.config import Config


def notify(config: Config, title: str, message: str) -> None:
    """The text goes as arguments, never as script."""
    title, message = one_line(title), one_line(message)[:1000]
    if config.desktop_notifications and shutil.which((desktop := _desktop_command(title, message))[0]):
        _start(desktop)
    if config.notify_command:
        _start(["sh", "-c", config.notify_command, "pupitre", title, message])


def _desktop_command(title: str, message: str) -> list[str]:
    if sys.platform == "darwin":
        script = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
        return ["osascript", *(part for line in script for part in ("-e", line)), title, message]
    escaped = message.replace("&", "&amp;").replace("<", "&lt;").replace("\\", "\\\\")
    return ["notify-send", "--app-name=Pupitre", "--", title, escaped]


def _start(command: list[str]) -> None:
    """In a session of its own, since a runner exits right after its last news. Its errors go to the runner's log."""
    with suppress(OSError):
        nowhere = subprocess.DEVNULL
        notifier = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, start_new_session=True)
        threading.Thread(target=notifier.wait, daemon=True).start()
