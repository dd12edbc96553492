"""While agents work, compare what they have really changed, committed or not."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from orchestrator.mission.brief import Refused
from orchestrator.mission.commands import NoteOverlap
from orchestrator.mission.state import Mission, Task
from orchestrator.runner.desk import Desk
from orchestrator.workspace.repository import readable

_PERIOD_SECONDS = 3
_QUIET_SECONDS = 60  # An agent that has printed nothing is looked at this seldom.


@dataclass(frozen=True)
class _Sight:
    output_bytes: int
    at: float
    commit: str
    paths: frozenset[str]


def at_work(mission: Mission) -> list[Task]:
    return [task for task in mission.having("running") if task.stage == "working"]


async def watch_overlap(desk: Desk) -> None:
    seen: dict[tuple[str, int], _Sight] = {}
    compared: set[tuple[str, str]] = set()
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        sights = []
        for task in at_work(desk.mission):
            # The agent is at work in there, so git may well fail. The next look will do.
            with suppress(Refused, OSError):
                key = (task.id, task.attempts)
                # An agent that has not yet said or called anything has changed nothing.
                seen[key] = await _look(desk, task, seen.get(key) or _Sight(0, time.monotonic(), "", frozenset()))
                sights.append((task, seen[key]))
        for (one, mine), (other, theirs) in combinations(sights, 2):
            if (common := mine.paths & theirs.paths) and (mine.commit, theirs.commit) not in compared:
                compared.add((mine.commit, theirs.commit))
                with suppress(Refused):
                    _tree, conflicts = await asyncio.to_thread(
                        desk.workspace.repository.try_merge, mine.commit, theirs.commit
                    )
                    if files := sorted(common.intersection(conflicts)):
                        desk.dispatch(NoteOverlap(one.id, other.id, tuple(map(readable, files))))


async def _look(desk: Desk, task: Task, earlier: _Sight) -> _Sight:
    output = desk.folder.output(task)
    size = output.stat().st_size if output.exists() else 0
    if earlier.output_bytes == size and time.monotonic() - earlier.at < _QUIET_SECONDS:
        return earlier
    workspace = desk.workspace
    worktree, tip = workspace.of_agent(task.agent or ""), workspace.tip()
    found = await worktree.condition_exported(tip)
    commit = found.head
    if found.changed_files:
        commit = await worktree.snapshot(found)
        await worktree.export([commit], tip)
    changes = await asyncio.to_thread(workspace.repository.changes, f"{tip}...{commit}")
    return _Sight(size, time.monotonic(), commit, frozenset(changes.paths))
