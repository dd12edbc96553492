"""A card's `[progress]` table, for reading."""

from collections.abc import Mapping
from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.reactive import reactive
from textual.widgets import Static

from kanban.i18n import _
from kanban.text import one_line, printable


def _names() -> dict[str, str]:
    """In reading order. Keys that are not here follow, under their own names."""
    return {
        "status": _("Status"),
        "reason": _("Reason"),
        "step": _("Step"),
        "summary": _("Summary"),
        "manual_checks": _("Manual checks"),
        "agent": _("Agent"),
        "mission": _("Mission"),
        "branch": _("Branch"),
        "commit": _("Commit"),
    }


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(f"• {_readable(item)}" for item in value)
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_readable(item)}" for key, item in value.items())
    return str(value).strip()


class ProgressTable(VerticalGroup):
    table: reactive[Mapping[str, Any]] = reactive(dict, recompose=True)

    def __init__(self, table: Mapping[str, Any]) -> None:
        super().__init__()
        self.set_reactive(ProgressTable.table, table)
        self.border_title = Content(_("Progress"))

    def compose(self) -> ComposeResult:
        self.display = bool(self.table)
        names = _names()
        for key in dict.fromkeys([*names, *self.table]):
            if text := _readable(self.table.get(key, "")):
                name = names.get(key) or one_line(key).replace("_", " ").capitalize()
                yield HorizontalGroup(
                    Static(Content(name), classes="name"), Static(Content(printable(text)), classes="value")
                )
