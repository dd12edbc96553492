"""What a front end shows of a mission, where that takes git or files. None of it needs a runner."""

import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from kanban.model.text import one_line
from kanban.storage.public import Store
from orchestrator.base.config import load_config
from orchestrator.base.i18n import _
from orchestrator.base.shared_board import SharingNotes, commands_of
from orchestrator.forecast.predict import Forecast, predict
from orchestrator.journal.lookup import journals
from orchestrator.journal.output import last_lines
from orchestrator.mission.brief import LeftOut
from orchestrator.mission.rules.decision import find_agent, find_task
from orchestrator.mission.rules.requests import task_of_agent
from orchestrator.mission.state import Mission, Task
from orchestrator.planning.calibration import past_missions as past_missions
from orchestrator.planning.card_holders import held_elsewhere
from orchestrator.service.handle import Handle
from orchestrator.views import as_json, forecast, plan
from orchestrator.views.cards import teammates
from orchestrator.views.reasons import explain
from orchestrator.views.result import pull_requests
from orchestrator.views.result.git_commands import Route, after_landing, of_pull_request, routes
from orchestrator.workspace.git.repository import readable
from orchestrator.workspace.queries import diffs
from orchestrator.workspace.queries.drift import awaits_landing as awaits_landing
from orchestrator.workspace.queries.drift import branch_warning as branch_warning
from orchestrator.workspace.queries.drift import is_landed as is_landed
from orchestrator.workspace.queries.drift import is_merged_upstream as is_merged_upstream
from orchestrator.workspace.queries.drift import is_pushed, lineage, uncommitted_cards
from orchestrator.workspace.queries.drift import uncommitted_paths as uncommitted_paths
from orchestrator.workspace.queries.repository_terms import repository_terms
from orchestrator.workspace.worktrees.workspace import workspace_of

_STALE_SECONDS = 15
_SHARE = 0.03  # Of a core, while the mission runs: a long one changes many times in the time of one forecast.


class Forecasts:
    """One mission's forecast, worked out again only when what it rests on has changed."""

    def __init__(self) -> None:
        self._grounds: object = None
        self._forecast: Forecast | None = None
        self._terms: object = None
        self._rested_at = 0.0

    def of(self, mission: Mission) -> Forecast | None:
        uncommitted = uncommitted_paths(mission)
        tasks = [(task.spec, task.status, task.attempt.stage, task.agent) for task in mission.tasks.values()]
        terms = (mission.phase, mission.settings, mission.revision, len(tasks), uncommitted)
        grounds = (terms, tasks, mission.timings, mission.elapsed // _STALE_SECONDS)
        # The clock of a running mission calls again within a second.
        resting = mission.phase == "running" and terms == self._terms and time.monotonic() < self._rested_at
        if grounds != self._grounds and not resting:
            started = time.thread_time()
            self._terms, self._grounds, self._forecast = terms, grounds, predict(mission, uncommitted)
            self._rested_at = time.monotonic() + (time.thread_time() - started) / _SHARE
        return self._forecast


def status(mission: Mission) -> as_json.Json:
    warning, known = as_json.reason_view(branch_warning(mission)), mission.pull_request
    return as_json.status_view(mission, uncommitted_paths(mission)) | {
        "branch_warning": warning,
        "landed": is_merged_upstream(mission) or is_landed(mission),
        "pull_request": known and {"url": known.url, "state": known.state, "up_to_date": is_pushed(mission)},
    }


def terms(mission: Mission) -> list[tuple[str, str]]:
    """All that the green light approves besides the tasks."""
    brief = mission.brief
    of_repository = _repository_terms(brief.root, brief.base, mission.revision) if mission.phase == "proposed" else []
    return [*changed_commands(mission), *plan.terms(mission, load_config(), of_repository)]


def changed_commands(mission: Mission) -> list[tuple[str, str]]:
    """Those of its commands that a teammate changed since this clone's last green light."""
    notes, brief = SharingNotes(Path(mission.brief.root)), mission.brief
    return list(map(teammates.changed_command, notes.unapproved(brief.board, commands_of(mission.settings))))


def teammates_missions(store: Store) -> str:
    if not store.is_shared:
        return ""
    known = journals(store.root)
    return teammates.missions(
        (card for card in store.snapshot().cards if held_elsewhere(card, known, store)), time.time()
    )


@lru_cache(maxsize=1)
def _repository_terms(root: str, base: str | None, _revision: int) -> list[tuple[str, str]]:
    """git is asked once for a revision, and not each time that a panel is drawn."""
    return repository_terms(Path(root), base)


def ways_to_take(mission: Mission) -> list[Route]:
    """There is none while the branch is gone: `branch_warning` says how to restore it."""
    known = None if mission.discarded else mission.pull_request
    link: list[Route] = [(pull_requests.standing(known), [])] if known else []
    if is_landed(mission):
        return [*link, *after_landing(mission)]
    if known and (known.state == "open" or is_merged_upstream(mission)):
        return [*link, *of_pull_request(mission, merged=known.state == "merged", pushed=is_pushed(mission))]
    found = None if mission.discarded else lineage(mission)
    if found and found.branch_gone:
        return []
    return link + routes(mission, uncommitted_cards(mission), found.to_carry if found and found.rewritten else None)


def diff(handle: Handle, *, task: str | None = None, agent: str | None = None, since_review: bool = False) -> str:
    return readable(exact_diff(handle, task, agent, since_review))


def exact_diff(handle: Handle, task: str | None, agent: str | None, since_review: bool) -> str:
    """Of one task, of one agent's tasks, or else of the whole mission. `os.fsencode` gives back git's very bytes."""
    mission = handle.mission
    workspace = workspace_of(mission.brief)
    if task is not None:
        return diffs.task_diff(workspace, mission, find_task(mission, task))
    if agent is not None:
        return diffs.agent_diff(workspace, mission, find_agent(mission, agent).name)
    return diffs.mission_diff(workspace, mission, handle.folder.last_reviewed() if since_review else None)


def was_reviewed(handle: Handle) -> bool:
    return handle.folder.last_reviewed() is not None


def agent_output(handle: Handle, agent: str, lines: int) -> str:
    return last_lines(handle.folder.output(task_of_agent(handle.mission, agent)), lines)


def confirmation(mission: Mission, tasks: Sequence[Task], left_out: Sequence[LeftOut]) -> list[tuple[str, str]]:
    """What to show before these tasks start with no plan, as (label, value): the model, cost and checks first."""
    found = predict(mission, uncommitted_paths(mission))
    return [
        *([(_("Notice"), mission.brief.notice)] if mission.brief.notice else []),
        *(changed := changed_commands(mission)),
        *((_("Task"), f"{one_line(task.spec.title)}\n{plan.task_facts(task, mission)}") for task in tasks),
        *((_("Left out"), f"{left.card}: {explain(left.reason)}") for left in left_out),
        *([(_("Whole mission") if mission.launch else _("Forecast"), forecast.in_short(found))] if found else []),
        *((_("Warning"), line) for line in (forecast.warnings(found) if found else ())),
        *terms(mission)[len(changed) :],
    ]
