"""Make the sheets that the panel's main pane shows. It blocks, so call it off the UI thread."""

import time
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from itertools import starmap

from orchestrator.base.i18n import _
from orchestrator.mission.reasons import Reason
from orchestrator.mission.state import Mission
from orchestrator.service.handle import Handle
from orchestrator.service.inspecting import branch_warning
from orchestrator.service.live.log_tail import MOST_LINES, LogTail
from orchestrator.tui.panel.forecast import Forecaster
from orchestrator.tui.panel.panes import WIDE
from orchestrator.tui.panel.sheets import Sheet, TaskRows, plan_sheet, report_rows, reports_sheet
from orchestrator.tui.panel.team import listed_rows, team_sheet
from orchestrator.tui.widgets.page import Paragraph, say

_GIT_SECONDS = 5


class Drafter:
    def __init__(self, handle: Handle) -> None:
        self._forecaster = Forecaster()
        self._listed, self._reports = TaskRows(listed_rows), TaskRows(report_rows)
        self._tail = LogTail(handle.folder)
        self._log: list[Paragraph] = []
        self._warning: Reason | None = None
        self._git_due = 0.0

    def sheets(self, mission: Mission, tabs: Iterable[str], screen_width: int) -> dict[str, Sheet]:
        makers = {
            "overview": lambda: self._overview(mission, screen_width),
            "reports": lambda: reports_sheet(mission, self._reports),
            "log": lambda: self._log_sheet(mission),
        }
        return {tab: makers[tab]() for tab in tabs}

    def _overview(self, mission: Mission, screen_width: int) -> Sheet:
        wide = screen_width >= WIDE
        # Worked out, since the pane may not be laid out yet: its share of the screen, less its margins.
        width = (screen_width * 3 // 5 if wide else screen_width) - 6
        if mission.ended or (mission.launch and not mission.having("proposed")):
            forecast = self._forecaster.paragraphs(mission, width)
            return team_sheet(mission, forecast, self._branch_warning(mission), self._listed)
        if mission.tasks:
            forecast = self._forecaster.paragraphs(mission, width)
            # On a small screen, the whole of it would push the tasks out of sight.
            above, below = (
                (forecast, []) if wide or len(mission.tasks) == 1 else (self._forecaster.in_short(), forecast)
            )
            return plan_sheet(mission, above, below)
        return Sheet([], footing=_("Nothing starts before your green light."))

    def _branch_warning(self, mission: Mission) -> Reason | None:
        """It may take a trial merge, which is too much for each drawing of a running mission."""
        if mission.phase != "running" or time.monotonic() >= self._git_due:
            self._warning, self._git_due = branch_warning(mission), time.monotonic() + _GIT_SECONDS
        return self._warning

    def _log_sheet(self, mission: Mission) -> Sheet:
        if self._tail.read():
            earlier = _("For the earlier lines: pupitre mission log --name {name}").format(name=mission.name)
            self._log = [say(earlier, "muted")] * self._tail.is_cut + list(starmap(_log_line, self._tail.lines))
        return Sheet(self._log, footing=mission.branch)


@lru_cache(MOST_LINES)
def _log_line(at: float, line: str) -> Paragraph:
    return say(line, lead=f"{datetime.fromtimestamp(at):%H:%M:%S}  ")
