"""The optional reviewer: it reads a task's result against its cards, before the merge."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from orchestrator.mission import events as ev
from orchestrator.mission.brief import Refused
from orchestrator.mission.state import Task
from orchestrator.reasons import explain
from orchestrator.runner.conversing import assignment_for
from orchestrator.runner.desk import Desk
from orchestrator.runner.link import SubagentLink
from orchestrator.runtimes.protocol import Failed, Output, Unavailable
from orchestrator.tools.file_tools import READING
from orchestrator.tools.registry import Toolbox
from orchestrator.tools.tool import Caller, Tool, ToolError
from orchestrator.workspace.checking import check_out
from orchestrator.workspace.diffs import between

_DIFF_CHARACTERS = 150_000
_TRIES = 2


class Verdict(Struct):
    approved: Annotated[bool, Meta(description="False sends the task back to its agent, with your comment.")]
    comment: Annotated[str, Meta(description="What is missing or wrong, and where; or why it is good.")]
    met: Annotated[tuple[int, ...], Meta(description="The numbers of the checklist items that you saw met.")] = ()


async def review(desk: Desk, task: Task, tip: str, candidate: str) -> None:
    """Raises `Refused` unless the reviewer approves."""
    mission, workspace = desk.mission, desk.workspace
    brief = mission.brief
    items = [(card.id, item) for card in brief.cards if card.id in task.spec.cards for item in card.checklist]
    verdicts: list[Verdict] = []

    async def judge(_caller: Caller, verdict: Verdict) -> str:
        if not all(1 <= number <= len(items) for number in verdict.met):
            raise ToolError(f"The checklist has {len(items)} items, numbered from 1.")
        verdicts.append(verdict)
        return "Noted."

    await check_out(workspace, candidate)
    opening = _opening(desk, task, items, await asyncio.to_thread(between, workspace, tip, candidate))
    group = brief.specialist("reviewer")
    # Whatever its file lists, it only reads.
    tools = [tool for tool in READING if tool.name in group.tools]
    toolbox = Toolbox(
        [*tools, Tool("verdict", "Give your verdict, which ends the review.", Verdict, judge, closes=True)]
    )
    caller = Caller(desk, "runner", workspace.trial.path, task.id, workspace.trial)
    link = SubagentLink(desk, task, toolbox, lambda: caller, "reviewer")
    try:
        for _try in range(_TRIES):
            conversation = desk.folder.new_subagent_conversation(task)
            model = brief.reviewer_model
            assignment = assignment_for(desk, group, link, opening, model, "medium", conversation)
            await (await desk.runtime(brief.orchestrator.runtime)).run(assignment, link)
            if verdicts:
                break
        else:
            raise Failed("no_verdict")
    except Unavailable:
        raise
    except Failed as failure:
        raise Refused("review_failed", detail=explain(failure.reason)) from None
    verdict = verdicts[0]
    link.emit(Output("note", verdict.comment))
    if not verdict.approved:
        raise Refused("review_rejected", detail=verdict.comment)
    desk.dispatch(ev.Reviewed(task.id, verdict.comment, tuple(items[number - 1] for number in verdict.met)))


def _opening(desk: Desk, task: Task, items: list[tuple[str, str]], diff: str) -> str:
    cards = [card for card in desk.mission.brief.cards if card.id in task.spec.cards]
    cut = "\n[cut: read the rest in the files]" if len(diff) > _DIFF_CHARACTERS else ""
    parts = [
        f"# Review: {task.spec.title}",
        "An agent reported this task done. Judge its diff against its instruction and its cards, then call `verdict`. "
        "Your folder holds the result. Send it back only for what is missing or wrong, never for taste. A card may "
        "have other tasks: do not ask this one for their part.",
        f"## Instruction\n\n{task.spec.instruction}",
        *(f"## Card: {card.title}\n\n{card.description}" for card in cards),
        "## Checklist\n\n" + ("\n".join(f"{n}. {item}" for n, (_card, item) in enumerate(items, 1)) or "(none)"),
        f"## The agent's report\n\n{task.report.summary if task.report else ''}",
        f"## Diff\n\n{diff[:_DIFF_CHARACTERS]}{cut}",
    ]
    return "\n\n".join(parts)
