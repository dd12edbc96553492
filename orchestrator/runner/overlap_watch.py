"""While agents work, compare what they have really changed, committed or not."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from orchestrator.mission.commands import NoteOverlap
from orchestrator.mission.reasons import Rejected
from orchestrator.mission.state import Mission, Task
from orchestrator.runner.state_owner import StateOwner
from orchestrator.workspace.git.repository import readable

_PERIOD_SECONDS = 3
_QUIET_SECONDS = 60  # An agent that has printed nothing is looked at this seldom.


@dataclass(frozen=True)
class _Sight:
    output_bytes: int
    at: float
    commit: str
    paths: frozenset[str]


def at_work(mission: Mission) -> list[Task]:
    return [task for task in mission.having("running") if task.attempt.stage == "working"]


async def watch_overlap(state: StateOwner) -> None:
    seen: dict[tuple[str, int], _Sight] = {}
    compared: set[tuple[str, str]] = set()
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        sights = []
        for task in at_work(state.mission):
            # The agent is at work in there, so git may well fail. The next look will do.
            with suppress(Rejected, OSError):
                key = (task.id, task.attempt.number)
                # An agent that has not yet said or called anything has changed nothing.
                seen[key] = await _look(state, task, seen.get(key) or _Sight(0, time.monotonic(), "", frozenset()))
                sights.append((task, seen[key]))
        for (one, mine), (other, theirs) in combinations(sights, 2):
            if (common := mine.paths & theirs.paths) and (mine.commit, theirs.commit) not in compared:
                compared.add((mine.commit, theirs.commit))
                with suppress(Rejected, OSError):
                    _tree, conflicts = await asyncio.to_thread(
                        state.workspace.repository.merge_of_tasks, mine.commit, theirs.commit
                    )
                    if files := sorted(common.intersection(conflicts)):
                        state.dispatch(NoteOverlap(one.id, other.id, tuple(map(readable, files))))


async def _look(state: StateOwner, task: Task, earlier: _Sight) -> _Sight:
    output = state.folder.output(task)
    size = output.stat().st_size if output.exists() else 0
    if earlier.output_bytes == size and time.monotonic() - earlier.at < _QUIET_SECONDS:
        return earlier
    workspace = state.workspace
    worktree, tip = workspace.of_agent(task.agent or ""), workspace.tip()
    found = await worktree.condition_exported(tip)
    commit = found.head
    if found.changed_files:
        commit = await worktree.snapshot(found)
        await worktree.export([commit], tip)
    changes = await asyncio.to_thread(workspace.repository.changes, f"{tip}...{commit}")
    return _Sight(size, time.monotonic(), commit, frozenset(changes.paths))
