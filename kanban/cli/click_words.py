"""click's own messages, which it looks up in gettext's default domain, in the user's language."""

import gettext
import os
from pathlib import Path

from kanban.i18n import language


def N_(message: str) -> str:
    """Marks a message for the catalogue."""
    return message


MESSAGES = (
    N_("Usage:"),
    N_("Options"),
    N_("Commands"),
    N_("Show this message and exit."),
    N_("Error: {message}"),
    N_("Try '{command} {option}' for help."),
    N_("Missing argument"),
    N_("Missing option"),
    N_("Missing command."),
    N_("No such option {name!r}."),
    N_("Invalid value for {param_hint}: {message}"),
    N_("Aborted!"),
)


def translate_click() -> None:
    if language() == "fr":
        os.environ["LANGUAGE"] = "fr"
        gettext.bindtextdomain("kanban", Path(__file__).parent.parent / "locale")
        gettext.textdomain("kanban")
