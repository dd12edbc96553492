"""What the user and the orchestrator may ask, and when."""

from msgspec.structs import replace

from orchestrator.mission import commands as cmd
from orchestrator.mission import events as ev
from orchestrator.mission.brief import LeftOut
from orchestrator.mission.budgets import minutes_allowed, minutes_left, seconds_spent
from orchestrator.mission.reasons import Code, Reason, Rejected
from orchestrator.mission.rules import acceptance, branch_changes, pull_requests, red_base, result_requests
from orchestrator.mission.rules.decision import Decision, find_agent, find_task
from orchestrator.mission.rules.plan import agent_name, checked_additions, checked_plan, valid_minutes
from orchestrator.mission.rules.sending_back import send_back
from orchestrator.mission.state import Approval, Mission, Task, Verdict
from orchestrator.mission.statuses import SETTLED

_EVERYONE = ("all", "tous")


def steer(decision: Decision, command: cmd.Steering) -> None:
    mission = decision.mission
    if isinstance(command, cmd.Say):
        if mission.brief.offline:
            raise Rejected(Code.NO_ORCHESTRATOR)
        return decision.tell(Reason(Code.USER_SAYS, detail=_text(command.message)))
    if isinstance(command, cmd.AboutResult):
        return _about_result(decision, command)
    if mission.ended:
        # A runner that was killed as the mission ended still has work to put away.
        if isinstance(command, cmd.Resume | cmd.Stop) and mission.launch and _unfinished_business(mission):
            return None
        raise Rejected(Code.ENDED)
    match command:
        case cmd.ProposePlan():
            if mission.launch:
                raise Rejected(Code.ALREADY_LAUNCHED)
            decision.emit(checked_plan(mission.brief, command))
        case cmd.GreenLight():
            _launch(decision, command)
        case cmd.EditTask():
            _edit(decision, command)
        case cmd.Drop():
            _drop(decision, decision.task(command.task))
        case cmd.Configure():
            _configure(decision, command)
        case cmd.Resume():
            _resume(decision, command)
        case cmd.Stop():
            decision.end(ev.Ended("stopped", "", decision.by))
        case _:
            decision.require_live()
            _steer_live(decision, command)
    return None


def _unfinished_business(mission: Mission) -> bool:
    to_put_away = mission.discarded is not None and mission.kept_worktrees is None
    return mission.receipt is None or to_put_away or mission.branch_change is not None


def _about_result(decision: Decision, command: cmd.AboutResult) -> None:
    decision.require_user()
    match command:
        case cmd.Revise():
            result_requests.propose_changes(decision, command)
        case cmd.Hold(agent):
            result_requests.hold(decision, agent)
        case cmd.Release():
            result_requests.release(decision, command)
        case cmd.TickCheck(check, done):
            decision.emit(ev.CheckTicked(check, done))
        case cmd.ChangeBranch(change):
            branch_changes.ask(decision, change)
        case cmd.NotePullRequest(pull_request):
            decision.emit(ev.PullRequestNoted(pull_request))
        case cmd.TakeFeedback():
            pull_requests.take_feedback(decision, command)
        case cmd.Discard():
            result_requests.discard(decision, command)


def _steer_live(decision: Decision, command: cmd.Steering) -> None:
    match command:
        case cmd.AddCards(cards, specs):
            decision.require_user()
            # Only a green light shows what a card accepts beforehand.
            decision.emit(ev.CardsAdded(tuple(replace(card, allow=()) for card in cards)))
            _add(decision, cmd.AddTasks(specs))
        case cmd.AddTasks():
            _add(decision, command)
        case cmd.Write() if (tasks := tasks_of_team(decision.mission, command.agent)) is not None:
            _write_to_team(decision, tasks, command)
        case cmd.Write():
            _write(decision, task_of_agent(decision.mission, command.agent), _text(command.message))
        case cmd.Extend():
            _extend(decision, decision.task(command.task), command.minutes)
        case cmd.Interrupt():
            task = task_of_agent(decision.mission, command.agent)
            if not task.at_work:
                raise Rejected(Code.NOT_WORKING, command.agent)
            decision.set_status(
                task, "paused", Reason(Code.PAUSED_BY_USER if decision.by == "user" else Code.PAUSED_BY_ORCHESTRATOR)
            )
            decision.tell(Reason(Code.PAUSED_BY_USER), task, urgent=False)
        case cmd.Approve():
            _answer(decision, command.agent, command.request, Verdict(approved=True))
        case cmd.Deny():
            _answer(decision, command.agent, command.request, Verdict(approved=False, note=command.note))
        case cmd.Reassign():
            send_back(decision, decision.task(command.task), command.agent, command.level, command.note)
        case cmd.Merge():
            asked = [task.id for task in tasks_to_merge(decision.mission, command)]
            red_base.merge_together(
                decision, [task for task in red_base.held_by_red_branch(decision.mission) if task.id in asked]
            )
            for task in map(decision.task, asked):
                if (task.status == "review" and not task.merging) or may_merge_again(task):
                    request_merge(decision, task)
        case cmd.Finish(summary):
            _finish(decision, summary)


def _finish(decision: Decision, summary: str) -> None:
    mission = decision.mission
    if working := [str(task.agent) for task in mission.having("running")]:
        raise Rejected(Code.AGENTS_WORKING, *working)
    if merging := [task.id for task in mission.tasks.values() if task.merging]:
        raise Rejected(Code.MERGING, *merging)
    if decision.by != "user":
        # A report may have come in while the model was writing this call.
        if done := [task.id for task in mission.having("review")]:
            raise Rejected(Code.MERGE_OWED, *done)
        if held := mission.awaiting_acceptance:
            raise Rejected(Code.ACCEPTANCE_OWED, *(task.id for task in held))
        if mission.having("proposed"):
            raise Rejected(Code.AWAITS_GREEN_LIGHT)
    decision.end(ev.Ended("finished", summary, decision.by))


def may_merge_again(task: Task) -> bool:
    """The cause may have gone, or been a fluke."""
    rejected = task.status == "blocked" and task.rejection is not None and task.reason == task.rejection
    return rejected and not task.held_findings


def request_merge(decision: Decision, task: Task) -> None:
    if task.status == "blocked":
        decision.set_status(task, "review")
    decision.emit(ev.MergeRequested(task.id))


def tasks_to_merge(mission: Mission, command: cmd.Merge) -> list[Task]:
    named = [find_task(mission, key) for key in dict.fromkeys(command.tasks)]
    return named or mission.having("review") or red_base.held_by_red_branch(mission)


def task_of_agent(mission: Mission, typed: str) -> Task:
    """The task it holds, else the last one it had."""
    return mission.tasks[find_agent(mission, typed).last_task or ""]


def tasks_of_team(mission: Mission, typed: str) -> list[Task] | None:
    """The unfinished tasks of a group, or of everyone for "all". None if the name is an agent's, or unknown."""
    groups = {name.casefold(): name for name in mission.brief.groups}
    if agent_name(typed) in mission.agents or (wanted := typed.strip().casefold()) not in (*groups, *_EVERYONE):
        return None
    tasks = [task for task in mission.having("queued", "running", "paused") if not task.handing_in]
    return [task for task in tasks if wanted not in groups or mission.group_of(task.spec) == groups[wanted]]


def task_with_question(mission: Mission, subject: str) -> Task:
    """`subject` is a card's id or a task's."""
    about = (task for task in mission.tasks.values() if subject in (task.id, *task.spec.cards))
    if mission.ended or (found := next((task for task in about if task.question), None)) is None:
        raise Rejected(Code.NOTHING_TO_ANSWER, subject)
    return found


def awaited_approval(mission: Mission, agent: str) -> Approval:
    if (approval := task_of_agent(mission, agent).attempt.approval) is None:
        raise Rejected(Code.NOTHING_TO_APPROVE, agent)
    return approval


def _answer(decision: Decision, agent: str, request: int, verdict: Verdict) -> None:
    decision.require_user()
    if held := acceptance.held_task(decision.mission, agent):
        return acceptance.answer(decision, held, request, verdict)
    if awaited_approval(decision.mission, agent).request != request:
        raise Rejected(Code.STALE_ANSWER, agent, detail=str(request))
    return decision.emit(ev.ApprovalAnswered(task_of_agent(decision.mission, agent).id, verdict))


def _text(message: str) -> str:
    if not message.strip():
        raise Rejected(Code.EMPTY_MESSAGE)
    return message


def _minutes(minutes: float) -> float:
    if not valid_minutes(minutes):
        raise Rejected(Code.BAD_MINUTES)
    return minutes


def _launch(decision: Decision, command: cmd.GreenLight) -> None:
    mission = decision.mission
    decision.require_user()
    if not mission.having("proposed"):
        raise Rejected(Code.ALREADY_LAUNCHED if mission.launch else Code.NO_PLAN_YET)
    if command.revision != mission.revision:
        raise Rejected(Code.STALE_REVISION, str(command.revision), detail=str(mission.revision))
    decision.emit(ev.Relaunched() if mission.launch else ev.Launched(command.launch))
    decision.tell(Reason(Code.LAUNCHED), urgent=False)


def _replan(decision: Decision, plan: ev.PlanProposed, task: Task) -> None:
    decision.emit(plan)
    decision.tell(Reason(Code.EDITED_BY_USER), task, urgent=False)


def _edit(decision: Decision, command: cmd.EditTask) -> None:
    mission, task = decision.mission, decision.task(command.task)
    spec = replace(task.spec, level=command.level or task.spec.level)
    if command.minutes is not None:
        spec = replace(spec, minutes=_minutes(command.minutes))
    if command.owner is not None:
        spec = replace(spec, owner=agent_name(command.owner) if command.owner.strip() else None)
    if mission.launch is None:
        specs = tuple(spec if other.id == task.id else other.spec for other in mission.tasks.values())
        return _replan(decision, ev.PlanProposed(mission.summary, specs, mission.skipped), task)
    if task.status in SETTLED:
        raise Rejected(Code.TASK_SETTLED, task.id)
    if task.attempt.number and (spec.level, spec.owner) != (task.spec.level, task.spec.owner):
        raise Rejected(Code.TASK_STARTED, task.id)
    decision.emit(ev.TaskEdited(spec))
    return decision.tell(Reason(Code.EDITED_BY_USER), task, urgent=False)


def _drop(decision: Decision, task: Task) -> None:
    mission = decision.mission
    if mission.launch is None:
        others = tuple(other.spec for other in mission.tasks.values() if other.id != task.id)
        if dependants := [spec.id for spec in others if task.id in spec.needs]:
            raise Rejected(Code.NEEDED_BY, *dependants, detail=task.id)
        if not others:
            raise Rejected(Code.LAST_TASK)
        covered = {card for spec in others for card in spec.cards}
        skipped = (LeftOut(card, Reason(Code.DROPPED)) for card in task.spec.cards if card not in covered)
        return _replan(decision, ev.PlanProposed(mission.summary, others, (*mission.skipped, *skipped)), task)
    if task.status in SETTLED:
        raise Rejected(Code.TASK_SETTLED, task.id)
    if task.merging:
        raise Rejected(Code.MERGING, task.id)
    decision.set_status(task, "dropped", Reason(Code.DROPPED))
    if mission.phase == "proposed" and not decision.mission.having("proposed"):  # No change is asked for any more.
        decision.end(ev.Ended("finished", "", "user"))
    return decision.tell(Reason(Code.DROPPED), task, urgent=False)


def _configure(decision: Decision, command: cmd.Configure) -> None:
    decision.require_user()
    settings = decision.mission.settings
    if command.minutes is not None:
        settings = replace(settings, minutes=_minutes(command.minutes) if command.minutes else None)
    if command.agents is not None:
        if not 1 <= command.agents <= settings.most_agents:
            raise Rejected(Code.BAD_POOL_AGENTS if settings.pool else Code.BAD_AGENTS)
        if command.agents < len(busy := decision.mission.busy_agents):
            raise Rejected(Code.TOO_FEW_AGENTS, *(agent.name for agent in busy))
        settings = replace(settings, agents=command.agents)
    if command.router is not None:
        settings = replace(settings, router=command.router)
    if command.max_cost is not None:
        if not 0 <= command.max_cost < 1e9:
            raise Rejected(Code.BAD_COST)
        settings = replace(settings, max_cost=command.max_cost or None, autopilot=False)
    if command.setup is not None:
        settings = replace(settings, setup=_command_line(command.setup))
    if command.check is not None:
        settings = replace(settings, check=_command_line(command.check))
    if settings != (earlier := decision.mission.settings):
        decision.emit(ev.Configured(settings))
        decision.tell(Reason(Code.SETTINGS_CHANGED), urgent=False)
        if (settings.setup, settings.check) != (earlier.setup, earlier.check):
            _retry_what_commands_blocked(decision)


def _command_line(typed: str) -> str | None:
    if "\0" in typed:
        raise Rejected(Code.BAD_COMMAND)
    return typed.strip() or None


def _retry_what_commands_blocked(decision: Decision) -> None:
    for task in decision.mission.having("blocked"):
        if task.reason and task.reason.code in (Code.SETUP_FAILED, Code.CHECK_FAILED, Code.CHECK_FAILED_BEFORE):
            if may_merge_again(task):
                request_merge(decision, task)
            elif task.agent not in decision.mission.held:
                send_back(decision, task, None, None, None)


def _resume(decision: Decision, command: cmd.Resume) -> None:
    mission = decision.mission
    if mission.phase in ("planning", "proposed") and not mission.thinking:
        raise Rejected(Code.NOT_LAUNCHED)
    if command.minutes is not None:
        spent_or_granted = max(mission.elapsed / 60, mission.settings.minutes or 0)
        _configure(decision, cmd.Configure(minutes=spent_or_granted + _minutes(command.minutes)))
    if command.max_cost is not None:
        _configure(decision, cmd.Configure(max_cost=command.max_cost))
    if decision.mission.over_cap:
        raise Rejected(Code.COST_CAP, detail=f"{mission.dollars:.2f}")
    if mission.red_base:
        decision.emit(ev.WentOn())
    for name in dict.fromkeys(mission.held):  # The shell that held it may have been killed.
        decision.emit(ev.Released(name, None))
    for task in mission.having("paused"):
        decision.set_status(task, "running")


def _add(decision: Decision, command: cmd.AddTasks) -> None:
    mission = decision.mission
    try:
        tasks = checked_additions(mission.brief, command.tasks, [task.spec for task in mission.tasks.values()])
    except Rejected as faults:
        raise Rejected(Code.INVALID_TASKS, detail=faults.reason.detail) if decision.by == "user" else faults from None
    left = minutes_left(mission)
    if left is not None and (too_long := [task.id for task in tasks if task.minutes > left]):
        raise Rejected(Code.PAST_GLOBAL_BUDGET, *too_long, detail=f"{left:.1f}")
    decision.emit(ev.TasksAdded(tasks))
    decision.tell(Reason(Code.TASKS_ADDED, tuple(task.id for task in tasks)), urgent=False)


def _write(decision: Decision, task: Task, message: str) -> None:
    if task.agent in decision.mission.held:
        raise Rejected(Code.USER_INSIDE)
    if task.status not in ("running", "paused", "queued"):
        return send_back(decision, task, None, None, message)
    if task.handing_in:
        raise Rejected(Code.NOT_WORKING, str(task.agent))
    decision.emit(ev.Messaged(task.id, f"Message from the {decision.by}:\n{message}"))
    if task.status == "paused":
        decision.set_status(task, "running")
    return decision.tell(Reason(Code.USER_WROTE, detail=message), task, urgent=False)


def _write_to_team(decision: Decision, tasks: list[Task], command: cmd.Write) -> None:
    """It resumes nobody. Those who are paused, or whose task is queued, read it when they start."""
    if not tasks:
        raise Rejected(Code.NOT_WORKING, command.agent)
    for task in tasks:
        decision.emit(ev.Messaged(task.id, f"Message from the {decision.by}:\n{_text(command.message)}"))
    decision.tell(Reason(Code.USER_WROTE_TO_TEAM, (command.agent,), command.message), urgent=False)


def _extend(decision: Decision, task: Task, minutes: float) -> None:
    if task.status in SETTLED:
        raise Rejected(Code.TASK_SETTLED, task.id)
    granted = _minutes(minutes)
    if (left := minutes_left(decision.mission)) is not None:
        unused = minutes_allowed(task) - seconds_spent(task, decision.mission) / 60
        granted = min(granted, left - unused)
        if not left or granted <= 0:
            raise Rejected(Code.PAST_GLOBAL_BUDGET, task.id, detail=f"{left:.1f}")
    decision.emit(ev.Extended(task.id, granted))
    decision.tell(Reason(Code.EXTENDED, detail=f"{granted:g}"), task, urgent=False)
