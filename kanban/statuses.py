"""The statuses that a card's `[progress]` may hold, in the user's language."""

from kanban.i18n import _


def status_name(status: str) -> str:
    names = {
        "proposed": _("proposed"),
        "queued": _("queued"),
        "running": _("running"),
        "paused": _("paused"),
        "blocked": _("blocked"),
        "failed": _("failed"),
        "review": _("to merge"),
        "merged": _("merged"),
        "unchanged": _("no changes"),
        "dropped": _("dropped"),
    }
    return names.get(status, status)
