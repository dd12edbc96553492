"""What the user can put right is a toast, never a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.app import App

from kanban.errors import Refusal, explain
from kanban.tui.dialogs import toast


@contextmanager
def refusals_shown(app: App[Any]) -> Iterator[None]:
    try:
        yield
    except (Refusal, OSError) as error:
        toast(app, explain(error), "error")
