"""What agents, git and the orchestrator's turns came to, as the runner hands it in."""

import re

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import MAX_ATTEMPTS
from orchestrator.mission.overlap import WARNING
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules import branch_changes, red_base
from orchestrator.mission.rules.decision import Decision
from orchestrator.mission.rules.follow_up import owed_by_orchestrator
from orchestrator.mission.rules.requests import request_merge
from orchestrator.mission.rules.sending_back import send_back
from orchestrator.mission.state import Approval, Mission, Task

MAX_STEPS = 50
_LOOP_WARNING = (
    "You keep repeating the same calls ({tool}) and getting the same results. Try another way, or report blocked. "
    "To wait for something, do so inside one command. If this goes on you will be paused."
)
MAX_OPTIONS = 9
_QUESTION = re.compile(r"\?[\s*_)»\"]*$", re.MULTILINE)  # A line that ends with a question mark.
_AGENT_CAN_MEND = (Code.CHECK_FAILED, Code.REVIEW_REJECTED, Code.CONTENT_REFUSED)


def record(decision: Decision, command: cmd.Command) -> None:
    match command:
        case cmd.DeclareSteps(key, steps):
            if not 0 < len(steps) <= MAX_STEPS:
                raise Rejected(Code.BAD_STEPS, detail=str(MAX_STEPS))
            decision.emit(ev.StepsDeclared(_at_work(decision, key).id, steps))
        case cmd.MarkStep(key, index, status):
            declared = len(_at_work(decision, key).attempt.steps)
            if not 1 <= index <= declared:
                raise Rejected(Code.UNKNOWN_STEP, detail=str(declared))
            decision.emit(ev.StepChanged(key, index, status))
        case cmd.FileReport(key, report):
            if any(not message.startswith(WARNING) for message in _at_work(decision, key).messages):
                raise Rejected(Code.UNREAD_MESSAGES)
            if len(report.options) > MAX_OPTIONS:
                raise Rejected(Code.BAD_INPUT, detail=f"options: at most {MAX_OPTIONS}")
            decision.emit(ev.Reported(key, report))
        case cmd.GiveUp(key, status, reason):
            decision.trouble(_at_work(decision, key), status, reason)
        case cmd.Collect():
            _collect(decision, command)
        case cmd.EndMerge(key, outcome):
            _end_merge(decision, decision.task(key), outcome)
        case cmd.EndBranchChange():
            branch_changes.end(decision, command)
        case cmd.EndTurn():
            _end_turn(decision, command)
        case cmd.Suspend(reason):
            _suspend(decision, reason)
        case cmd.NoteDelay(key, reason):
            if key is None or decision.task(key).status == "running":
                decision.emit(ev.Delayed(key, reason))
        case cmd.NoteOverlap():
            _note_overlap(decision, command)
        case cmd.NoteLoop(key, tool):
            _note_loop(decision, _at_work(decision, key), tool)
        case cmd.AskApproval(key, text):
            decision.emit(ev.ApprovalAsked(_at_work(decision, key).id, Approval(decision.mission.requests + 1, text)))
        case cmd.NoteAdditions():
            _note_additions(decision, command)
        case cmd.NoteBaseCheck():
            red_base.note_base_check(decision, command)
        case cmd.NoteMove(card, column):
            decision.emit(ev.CardMoved(card, column))
            decision.tell(Reason(Code.CARD_MOVED, (card,), column), urgent=decision.mission.phase == "running")


def _at_work(decision: Decision, key: str) -> Task:
    task = decision.task(key)
    if not task.at_work:
        raise Rejected(Code.NOT_WORKING, str(task.agent))
    return task


def _collect(decision: Decision, command: cmd.Collect) -> None:
    task = decision.task(decision.mission.agents[command.agent].task or "")
    decision.emit(ev.Collected(command.agent, command.work))
    if task.status != "running" or task.report is None:
        return
    work, report = command.work, task.report
    if work is None:
        decision.trouble(task, "blocked", command.failure or Reason(Code.WORKSPACE))
    elif report.status != "done":
        code = Code.REPORTED_BLOCKED if report.status == "blocked" else Code.REPORTED_FAILED
        reason = Reason(code, detail=report.summary)
        decision.set_status(task, report.status, reason)
        # A choice among options is the user's to make.
        decision.tell(reason, task, urgent=not (report.status == "blocked" and report.options))
    elif work.changed:
        decision.set_status(
            task, "review", Reason(Code.UNCOMMITTED, work.uncommitted_files) if work.uncommitted_ref else None
        )
        decision.tell(Reason(Code.REPORTED_DONE), task, urgent=not decision.mission.merges_by_itself)
    else:
        code = Code.NO_CHANGES_UNCOMMITTED if work.uncommitted_ref else Code.NO_CHANGES
        decision.trouble(task, "unchanged", Reason(code, work.uncommitted_files))


def _end_merge(decision: Decision, task: Task, outcome: str | Reason) -> None:
    if task.status != "review":
        return
    if isinstance(outcome, Reason):
        decision.emit(ev.MergeRejected(task.id, outcome))
        decision.trouble(task, "blocked", outcome)
        if outcome.code in _AGENT_CAN_MEND and task.tries < MAX_ATTEMPTS:
            send_back(decision, decision.task(task.id), None, None, None)
        elif outcome.code == Code.CHECK_FAILED_BEFORE and not task.together:
            red_base.merge_together(decision, red_base.held_by_red_branch(decision.mission))
        return
    decision.emit(ev.Merged(task.id, outcome))
    decision.set_status(task, "merged", task.reason if task.reason and task.reason.code == Code.UNCOMMITTED else None)
    decision.tell(Reason(Code.MERGED), task, urgent=False)
    # The check has just passed, so what was held back by its earlier failure gets its turn.
    for held in red_base.held_by_red_branch(decision.mission):
        request_merge(decision, held)


def _note_loop(decision: Decision, task: Task, tool: str) -> None:
    if task.attempt.looped:
        decision.trouble(task, "paused", Reason(Code.KEEPS_LOOPING, (tool,)))
    else:
        decision.emit(ev.Looped(task.id, tool))
        decision.emit(ev.Messaged(task.id, _LOOP_WARNING.format(tool=tool)))
        decision.tell(Reason(Code.LOOPING, (tool,)), task, urgent=False)


def _note_additions(decision: Decision, added: cmd.NoteAdditions) -> None:
    """A task that has yet to start finds them in its first message."""
    mission = decision.mission
    decision.emit(ev.CardAnnotated(added.card, added.comments, added.attachments))
    files = (f"Attached, to open with Read: {added.board_folder}/{name}" for name in added.attachments)
    text = "\n\n".join([*added.comments, *files])
    for task in mission.having("queued", "running", "paused", "blocked", "failed"):
        if added.card in task.spec.cards and task.attempt.number and not task.handing_in:
            decision.emit(ev.Messaged(task.id, f"The user added this to the card {added.card}:\n{text}"))
    decision.tell(Reason(Code.CARD_ANNOTATED, (added.card,), text), urgent=False)


def _note_overlap(decision: Decision, overlap: cmd.NoteOverlap) -> None:
    pair = decision.task(overlap.task), decision.task(overlap.other)
    known = pair[0].attempt.overlaps.get(overlap.other, ())
    if set(overlap.files) <= set(known) or any(
        task.status != "running" or task.attempt.stage != "working" for task in pair
    ):
        return
    decision.emit(ev.Overlapped(overlap.task, overlap.other, tuple(sorted({*known, *overlap.files}))))
    mission = decision.mission
    for task, other in (pair, pair[::-1]):
        runtime = mission.brief.group(mission.group_of_agent(task.agent or "")).runtime
        if mission.brief.program(runtime).kind != "command":  # It could be told only by being started again.
            text = (
                f'{WARNING} {other.agent}, who is on "{other.spec.title}", has changed the same lines as you in: '
                f"{', '.join(overlap.files)}. Keep your change there as small as you can. Whoever is merged second "
                "will be asked to resolve the conflict."
            )
            decision.emit(ev.Messaged(task.id, text))
    decision.tell(Reason(Code.WOULD_CONFLICT, overlap.files, overlap.other), pair[0])


def _end_turn(decision: Decision, turn: cmd.EndTurn) -> None:
    mission = decision.mission
    if turn.failure:
        decision.emit(ev.TurnEnded())
        if mission.live and mission.phase != "proposed":
            decision.emit(
                ev.TookOver(Reason(Code.ORCHESTRATOR_FAILED, detail=turn.failure.detail or turn.failure.code))
            )
        elif not mission.ended:
            decision.emit(ev.PlanningFailed(_for_the_planner(turn.failure, mission)))
        return
    asks = "?" in turn.answer if mission.phase == "planning" else _QUESTION.search(turn.answer)
    if asks and not mission.ended:
        decision.emit(ev.OrchestratorAsked(turn.answer.strip()))
    # It may ask the user a question before it plans.
    owed = Reason(Code.PLAN_OWED) if mission.phase == "planning" and not asks else None
    owed = owed or owed_by_orchestrator(mission)
    if owed is None:
        decision.emit(ev.TurnEnded())
    elif any(notice.urgent for notice in mission.inbox):  # It has news to read first.
        decision.emit(ev.TurnEnded(mission.reminded))
    elif not mission.reminded:
        decision.emit(ev.TurnEnded(reminded=True))
        decision.tell(owed)
    else:
        decision.emit(ev.TurnEnded())
        decision.emit(
            ev.TookOver(Reason(Code.ORCHESTRATOR_IDLE)) if mission.live else ev.PlanningFailed(Reason(Code.NO_PLAN))
        )


def _for_the_planner(failure: Reason, mission: Mission) -> Reason:
    """An agent's failure would advise splitting a task, and there is none yet."""
    too_long = failure.code == Code.CONTEXT_FULL or failure == Reason(Code.MODEL_STUCK, detail="max_tokens")
    cards = len(mission.brief.cards)
    return Reason(Code.TOO_MANY_CARDS, detail=str(cards)) if too_long and cards > 1 and not mission.launch else failure


def _suspend(decision: Decision, reason: Reason) -> None:
    if decision.mission.phase != "running":
        return
    for task in decision.mission.having("running"):
        if task.at_work:
            decision.set_status(task, "paused", reason)
    decision.emit(ev.Paused(reason))
