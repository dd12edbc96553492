"""The autopilot, in words and as JSON."""

import shlex
import time
from datetime import datetime

from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.journal.standing import SELF_ENDING_PAUSES, Standing
from orchestrator.mission.reasons import Reason
from orchestrator.mission.rules.previews import runtimes_in_use
from orchestrator.mission.state import Mission
from orchestrator.views import words
from orchestrator.views.as_json import Json, reason_view
from orchestrator.views.reasons import explain


def headline(standing: Standing) -> str:
    state = _("Autopilot paused") if standing.paused else _("Autopilot on {column}").format(column=standing.column)
    money = _("{spent} spent, {left} left").format(
        spent=words.dollars(standing.spent), left=words.dollars(max(0, standing.max_cost - standing.spent))
    )
    until = _("until {time}").format(time=f"{datetime.fromtimestamp(standing.until):%H:%M}") if standing.until else ""
    return " · ".join(filter(None, [state, money, until]))


def paused(reason: Reason) -> str:
    return f"{_('The autopilot is paused.')} {explain(reason)}"


def needs_consent() -> str:
    return _("The autopilot needs your consent: you did not put this card in its column as it now is.")


def hours_left(standing: Standing) -> float | None:
    return max(0.1, round((standing.until - time.time()) / 3600, 1)) if standing.until else None


def dollars_to_offer(standing: Standing) -> float:
    """For a new green light: what is left, or else as much again."""
    return max(0, round(standing.max_cost - standing.spent, 2)) or standing.max_cost


def how_to_go_on(standing: Standing) -> str:
    if standing.paused and standing.paused.code in SELF_ENDING_PAUSES:
        return "pupitre inbox"
    hours = ["--hours", f"{left:g}"] if (left := hours_left(standing)) else []
    board = words.board_option(standing.board)
    limit = ["--max-cost", f"{dollars_to_offer(standing):g}"]
    return shlex.join(
        ["pupitre", *board, "autopilot", standing.column, *limit, *hours, *["--offline"] * standing.offline]
    )


def details(standing: Standing) -> list[str]:
    return [
        headline(standing),
        *([explain(standing.paused), how_to_go_on(standing)] if standing.paused else []),
        *(f"{card}: {explain(why)}" for card, why in standing.skipped.items()),
        *(f"{card}: {needs_consent()}" for card in standing.unapproved),
    ]


def as_json(standing: Standing | None) -> Json | None:
    if standing is None:
        return None
    return {
        "state": "paused" if standing.paused else "on",
        "column": standing.column,
        "max_cost": standing.max_cost,
        "spent": round(standing.spent, 6),
        "left": round(max(0, standing.max_cost - standing.spent), 6),
        "until": datetime.fromtimestamp(standing.until).astimezone().isoformat() if standing.until else None,
        "reason": reason_view(standing.paused),
        "missions": list(standing.runs),
    }


def terms(standing: Standing, blank: Mission, titles: list[str], config: Config) -> list[tuple[str, str]]:
    """What it approves besides the terms of each mission."""
    settings, brief = blank.settings, blank.brief
    groups = [group for names in runtimes_in_use(blank).values() for group in names]
    models = list(dict.fromkeys(brief.model(level, group) for group in groups for level in settings.models))
    models += [] if standing.offline or settings.orchestrator_model in models else [settings.orchestrator_model]
    unpriced = ", ".join(model for model in models if config.price(model) is None)
    later = _("and those that you put in {column} later, each in a mission of its own").format(column=standing.column)
    uncounted = _("The limit does NOT count these, which have no known price: {models}").format(models=unpriced)
    hours, planned = hours_left(standing), _("large cards are planned, and launched without asking you")
    return [
        *([(_("Notice"), brief.notice)] if brief.notice else []),
        (_("Cards"), "\n".join([*(titles or [_("none")]), later])),
        (_("Limit"), _("{amount} in all").format(amount=words.dollars(standing.max_cost))),
        *([(_("Warning"), uncounted)] if unpriced else []),
        (_("Time"), words.minutes(hours * 60) if hours else _("no limit")),
        (_("Plans"), _("none: every card runs directly") if standing.offline else planned),
        (_("Models"), ", ".join(models)),
        (_("Results"), _("wait in the inbox; nothing is landed or pushed")),
    ]
