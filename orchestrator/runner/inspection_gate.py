"""The first gate of a merge."""

import asyncio
from functools import lru_cache

from orchestrator.mission import events as ev
from orchestrator.mission.brief import MAX_POOL_AGENTS
from orchestrator.mission.reasons import Code, Finding, Rejected
from orchestrator.mission.rules.acceptance import not_accepted
from orchestrator.mission.state import Task
from orchestrator.runner.sessions.prompts import cards_of
from orchestrator.runner.state_owner import StateOwner
from orchestrator.workspace.inspection.changes import covered
from orchestrator.workspace.inspection.findings import Scope, inspect

_MOST_REFUSED = 50  # The next attempt is told of the rest.
_inspect = lru_cache(2 * MAX_POOL_AGENTS)(inspect)  # The train asks first, and the merge again in its turn.


async def inspection(state: StateOwner, task: Task, tip: str, candidate: str) -> None:
    held = await findings_accepted(state, task, tip, candidate)
    # The record is what this merge holds: with what its cards allow, and without what the agent has since undone.
    if set(held) != set(task.accepted):
        state.dispatch(ev.Accepted(task.id, held))


async def findings_accepted(state: StateOwner, task: Task, tip: str, candidate: str) -> tuple[Finding, ...]:
    """Raises `Rejected` if the candidate holds any other."""
    settings, spec = state.mission.settings, task.spec
    cards = cards_of(state.mission, task)
    scope = Scope(
        check="\n".join(filter(None, (settings.check, settings.final_check))),
        allowed=settings.allow,
        planned=spec.files,
        instruction="\n".join([spec.title, spec.instruction, *(card.description for card in cards)]),
    )
    found = await asyncio.to_thread(_inspect, state.workspace.repository, tip, candidate, scope)
    if found.refused:
        raise Rejected(Code.CONTENT_REFUSED, findings=found.refused[:_MOST_REFUSED])
    on_cards = [path for card in cards for path in card.allow]
    if waiting := not_accepted(task, (each for each in found.held if not covered(each.path, on_cards))):
        raise Rejected(Code.HELD_FOR_USER, findings=waiting)
    return found.held
