"""The missions, and one of them: its plan or its timeline, its tasks, and its log."""

import threading
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.journal.output import PREFIXES, Output, OutputReader, ending_of, joined
from orchestrator.mission import budgets
from orchestrator.mission.actions import Action, available
from orchestrator.mission.reasons import Code
from orchestrator.mission.state import Mission, Task
from orchestrator.service import inspecting
from orchestrator.service.following import Follower
from orchestrator.service.handle import Handle
from orchestrator.views import plan, progress
from orchestrator.views.history import history
from orchestrator.views.spending import spending_rows
from orchestrator.web.drawings.graph import graph
from orchestrator.web.drawings.timeline import Spells, timeline
from orchestrator.web.pages.inbox import entries
from orchestrator.web.pages.offers import mission_offers, task_offers
from orchestrator.web.visit import Page, Visit

_KEPT_PIECES, _KEPT_CHARACTERS, _KEPT_LINES = 200, 20_000, 400
_GLIMPSE_BYTES = 8000
_LOG_LINES = 2000


class _Record:
    """What is worked out from a mission's whole journal, kept up as it grows."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.forecasts = inspecting.Forecasts()
        self.spells = Spells()
        self.log: list[tuple[str, str]] = []
        self._follower: Follower | None = None

    def catch_up(self, handle: Handle) -> None:
        self._follower = self._follower or Follower(handle, from_start=True)
        news = self._follower.read().entries
        self.spells.take(event for entry in news for event in entry.events)
        lines = ((f"{datetime.fromtimestamp(at):%H:%M:%S}", line) for at, line in history(news))
        self.log = [*self.log, *lines][-_LOG_LINES:]


@lru_cache(maxsize=8)
def _record(_journal: Path, _launch: object) -> _Record:
    return _Record()


def _output(path: Path, **how: int) -> list[Output]:
    pieces = joined(OutputReader(path, **how).read())[-_KEPT_PIECES:]
    return [replace(piece, text=ending_of(piece.text.strip(), _KEPT_CHARACTERS, _KEPT_LINES)) for piece in pieces]


def _last_line(handle: Handle, task: Task) -> str:
    pieces = _output(handle.folder.output(task), keep_bytes=_GLIMPSE_BYTES)
    last = next((piece for piece in reversed(pieces) if piece.text and piece.kind != "result"), None)
    return "" if last is None else PREFIXES[last.kind] + last.text.splitlines()[0 if last.kind == "tool" else -1][:300]


def _doing(task: Task, mission: Mission) -> str:
    """Without the commands that answer it in a terminal."""
    waits = task.attempt.approval or ((task.question or task.held_findings) and not mission.ended)
    return _("Waits for you.") if waits else progress.doing(task, mission)


def frame(visit: Visit, tab: str) -> dict[str, Any]:
    """What every page of a mission shows above its own matter."""
    mission = visit.handle.mission
    landed = inspecting.is_landed(mission) if mission.ended else False
    allowed = available(mission) - ({Action.LAND} if landed else set())
    return {
        "mission": mission,
        "tab": tab,
        "landed": landed,
        "allowed": {action.name for action in allowed},
        "offers": mission_offers(mission, allowed),
        "doing": _doing,
        "budgets": budgets,
        "task_offers": task_offers,
    }


def missions(visit: Visit) -> Page:
    reading = visit.site.reading
    known = [each.mission for each in reading.missions.values()]
    live = sorted((each for each in known if each.live), key=lambda each: each.name)  # They take turns at being latest.
    return Page("missions", _("Missions"), {"missions": live + [each for each in known if not each.live]})


def overview(visit: Visit) -> Page:
    handle, mission = visit.handle, visit.handle.mission
    record = _record(handle.folder.journal, mission.launch)
    with record.lock:
        forecast = record.forecasts.of(mission) if mission.tasks else None
        if mission.launch:
            record.catch_up(handle)
        lanes = timeline(mission, record.spells, forecast)
    if Action.LAUNCH in available(mission):
        visit.site.expect_launch(handle)
    proposed = [] if mission.ended else mission.having("proposed")
    shown = {
        "entries": entries(
            visit.site, lambda item: item.mission == mission.name and item.kind not in ("plan", "result")
        ),
        "forecast": forecast,
        "timeline": lanes,
        "graph": graph(mission, forecast.critical_path if forecast else ()),
        "proposed": proposed,
        "waits": plan.waits(mission) if proposed else {},
        "changed_commands": inspecting.changed_commands(mission) if proposed else [],
        "terms": inspecting.terms(mission) if proposed else [],
        "last_lines": {task.id: _last_line(handle, task) for task in mission.having("running", "paused")},
        "warning": inspecting.branch_warning(mission) if mission.ended else None,
        "spending": spending_rows(mission),
        "chat": [piece for piece in _output(handle.folder.output(None)) if piece.kind not in ("result", "thinking")],
        "unread": [notice.what.detail for notice in mission.inbox if notice.what.code == Code.USER_SAYS],
    }
    return Page("mission", mission.name, frame(visit, "overview") | shown)


def task_page(visit: Visit) -> Page:
    handle, mission = visit.handle, visit.handle.mission
    if (task := mission.tasks.get(visit["task"])) is None:
        raise UserError(_("The plan no longer has this task."))
    shown = {
        "task": task,
        "entries": entries(visit.site, lambda item: (item.mission, item.task) == (mission.name, task.id)),
        "output": _output(handle.folder.output(task)) if task.attempt.number else [],
    }
    return Page("task", task.spec.title, frame(visit, "") | shown)


def log(visit: Visit) -> Page:
    handle = visit.handle
    # Planning again makes another journal at the same path, so only a launched mission's is kept.
    record = _record(handle.folder.journal, handle.mission.launch) if handle.mission.launch else _Record()
    with record.lock:
        record.catch_up(handle)
    return Page("log", handle.mission.name, frame(visit, "log") | {"lines": record.log, "most": _LOG_LINES})
