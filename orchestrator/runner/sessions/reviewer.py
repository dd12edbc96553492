"""The optional reviewer: it reads a task's result against its cards, before the merge."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from orchestrator.journal.output import Output
from orchestrator.mission import events as ev
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.mission.state import Task
from orchestrator.runner.sessions.conversations import assignment_for
from orchestrator.runner.sessions.link import SubagentLink
from orchestrator.runner.sessions.prompts import cards_of
from orchestrator.runner.state_owner import StateOwner
from orchestrator.runtimes.protocol import Failed, Unavailable
from orchestrator.tools.registry import Toolbox, reading_tools
from orchestrator.tools.tool import Caller, Tool, ToolError
from orchestrator.views.reasons import explain
from orchestrator.workspace.git.repository import readable
from orchestrator.workspace.queries.diffs import between
from orchestrator.workspace.worktrees.checking import check_out

_DIFF_CHARACTERS = 150_000
_TRIES = 2


class Verdict(Struct):
    approved: Annotated[bool, Meta(description="False sends the task back to its agent, with your comment.")]
    comment: Annotated[str, Meta(description="What is missing or wrong, and where; or why it is good.")]
    met: Annotated[tuple[int, ...], Meta(description="The numbers of the checklist items that you saw met.")] = ()


async def review(state: StateOwner, task: Task, tip: str, candidate: str) -> None:
    """Raises `Rejected` unless the reviewer approves."""
    mission, workspace = state.mission, state.workspace
    brief = mission.brief
    items = [(card.id, item) for card in cards_of(mission, task) for item in card.checklist]
    verdicts: list[Verdict] = []

    async def judge(_caller: Caller, verdict: Verdict) -> str:
        if not all(1 <= number <= len(items) for number in verdict.met):
            raise ToolError(f"The checklist has {len(items)} items, numbered from 1.")
        verdicts.append(verdict)
        return "Noted."

    await check_out(workspace, candidate)
    opening = _opening(state, task, items, readable(await asyncio.to_thread(between, workspace, tip, candidate)))
    group = brief.specialist("reviewer")
    # Whatever its file lists, it only reads.
    tools = reading_tools(group.tools)
    toolbox = Toolbox(
        [*tools, Tool("verdict", "Give your verdict, which ends the review.", Verdict, judge, closes=True)]
    )
    caller = Caller(state, "runner", workspace.trial.path, task.id, workspace.trial, brief.skill_folders)
    link = SubagentLink(state, task, toolbox, lambda: caller, "reviewer")
    try:
        for _try in range(_TRIES):
            conversation = state.folder.new_subagent_conversation(task)
            model = brief.reviewer_model
            assignment = assignment_for(state, group, link, opening, model, "medium", conversation)
            await (await state.runtime(brief.orchestrator.runtime)).run(assignment, link)
            if verdicts:
                break
        else:
            raise Failed(Code.NO_VERDICT)
    except Unavailable:
        raise
    except Failed as failure:
        raise Rejected(Code.REVIEW_FAILED, detail=explain(failure.reason)) from None
    verdict = verdicts[0]
    link.emit(Output("note", verdict.comment))
    if not verdict.approved:
        raise Rejected(Code.REVIEW_REJECTED, detail=verdict.comment)
    state.dispatch(ev.Reviewed(task.id, verdict.comment, tuple(items[number - 1] for number in verdict.met)))


def _opening(state: StateOwner, task: Task, items: list[tuple[str, str]], diff: str) -> str:
    cards = cards_of(state.mission, task)
    cut = "\n[cut: read the rest in the files]" if len(diff) > _DIFF_CHARACTERS else ""
    parts = [
        f"# Review: {task.spec.title}",
        "An agent reported this task done. Judge its diff against its instruction and its cards, then call `verdict`. "
        "Your folder holds the result. Send it back only for what is missing or wrong, never for taste. A card may "
        "have other tasks: do not ask this one for their part.",
        f"## Instruction\n\n{task.spec.instruction}",
        *("\n\n".join([f"## Card: {card.title}", card.description, *card.comments]) for card in cards),
        *(f"## Its agent asked\n\n{each.question}\n\nThe {each.by} answered: {each.answer}" for each in task.exchanges),
        "## Checklist\n\n" + ("\n".join(f"{n}. {item}" for n, (_card, item) in enumerate(items, 1)) or "(none)"),
        f"## The agent's report\n\n{task.account.summary if task.account else ''}",
        f"## Diff\n\n{diff[:_DIFF_CHARACTERS]}{cut}",
    ]
    return "\n\n".join(parts)
