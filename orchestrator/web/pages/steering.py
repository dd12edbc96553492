"""Answer and steer a mission. Each action asks what is missing, then tells the service."""

from typing import cast

from kanban.model import values
from kanban.model.cards import LEVELS
from kanban.model.errors import UserError
from kanban.sheet.words import degree_names
from orchestrator.base.amounts import cap, dollars
from orchestrator.base.i18n import _
from orchestrator.mission.brief import MAX_POOL_AGENTS, Level
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.rules.decision import find_task
from orchestrator.mission.state import Task
from orchestrator.service import chatting, steering
from orchestrator.views import words
from orchestrator.web.visit import Done, Field, Question, Visit


def _task(visit: Visit) -> Task:
    return find_task(visit.handle.mission, visit["task"])


def _level_field(value: str = "") -> Field:
    return Field("level", _("Level"), value, {"": _("The same"), **degree_names()}, short=True)


def _level(visit: Visit) -> Level | None:
    return cast(Level | None, visit.read("level", values.choice(LEVELS)))


def _note_field() -> Field:
    return Field("note", _("What should be done differently? (optional)"), lines=3)


def _minutes_or_zero(typed: str) -> float | None:
    return 0 if typed == "0" else values.minutes(typed)


def _sent(agent: str | None) -> Done:
    return Done(_("Sent to {agent}.").format(agent=agent))


def say(visit: Visit) -> Done:
    chatting.say(visit.handle, visit.text("message"))
    return Done()


def answer(visit: Visit) -> Done:
    task = _task(visit)
    if str(task.runs) != visit["runs"]:
        raise UserError(_("This question was answered meanwhile, so yours was not sent."))
    steering.answer(visit.handle, task.id, visit["text"])
    return _sent(task.agent)


def approve(visit: Visit) -> Done:
    steering.approve(visit.handle, visit["subject"], visit.read("request", int) or 0)
    return Done(_("Approved."))


def deny(visit: Visit) -> Done:
    visit.ask(Question(_("Refuse"), _("Refuse"), fields=[_note_field()]))
    steering.deny(visit.handle, visit["subject"], visit.read("request", int) or 0, visit["note"].strip())
    return Done(_("Refused."))


def write(visit: Visit) -> Done:
    agent = _task(visit).agent if visit["task"] else None
    title = _("Message to {agent}").format(agent=agent) if agent else _("Message to all agents")
    visit.ask(Question(title, _("Send"), fields=[Field("message", _("Message"), lines=4, required=True)]), agent)
    steering.write(visit.handle, str(agent) if visit["task"] else "all", visit.text("message"))
    return _sent(agent) if agent else Done(_("Sent."))


def interrupt(visit: Visit) -> Done:
    steering.interrupt(visit.handle, str(_task(visit).agent))
    return Done()


def extend(visit: Visit) -> Done:
    task = _task(visit)
    asked = Field("minutes", _("Minutes to add to: {title}").format(title=task.spec.title), "5", required=True)
    visit.ask(Question(_("Extend its budget"), _("Extend"), fields=[asked]))
    minutes = visit.read("minutes", values.minutes)
    extended = steering.extend(visit.handle, task.id, minutes or 0)
    return Done(words.now_has(extended.mission.tasks[task.id]))


def reassign(visit: Visit) -> Done:
    task = _task(visit)
    fields = [_note_field(), Field("agent", _("Another agent (optional)"), short=True), _level_field()]
    visit.ask(Question(task.spec.title, _("Try again"), fields=fields))
    steering.reassign(visit.handle, task.id, visit.read("agent", str), _level(visit), visit.read("note", str))
    return Done()


def edit(visit: Visit) -> Done:
    spec = _task(visit).spec
    fields = [
        _level_field(spec.level or ""),
        Field("minutes", _("Minutes"), f"{spec.minutes:g}", short=True),
        Field("owner", _("Owner"), spec.owner or "", short=True),
    ]
    visit.ask(Question(spec.title, _("Save"), fields=fields), spec)
    minutes = visit.read("minutes", values.minutes)
    steering.edit(visit.handle, spec.id, level=_level(visit), minutes=minutes, owner=visit["owner"].strip())
    return Done()


def drop(visit: Visit) -> Done:
    task = _task(visit)
    text = _('Drop "{title}"? Any work done on it is kept.').format(title=task.spec.title)
    visit.ask(Question(_("Drop the task"), _("Drop"), text, danger=True))
    steering.drop(visit.handle, task.id)
    return Done()


def merge(visit: Visit) -> Done:
    _handle, tried = steering.merge(visit.handle, [_task(visit).id] if visit["task"] else [])
    return Done("\n".join(f"{task.spec.title}: {words.status_name(task.status)}" for task in tried))


def add_task(visit: Visit) -> Done:
    groups = {"": _("generalist"), **{name: name for name in visit.handle.mission.brief.groups}}
    fields = [
        Field("title", _("The new task's title"), required=True),
        Field("instruction", _("What must its agent do?"), lines=4),
        Field("minutes", _("Minutes"), "10", short=True),
        Field("level", _("Level"), "medium", degree_names(), short=True),
        Field("group", _("Its group"), "", groups, short=True),
    ]
    visit.ask(Question(_("Add a task"), _("Add"), fields=fields))
    task: dict[str, object] = {name: visit.read(name, str) for name in ("instruction", "level", "group")}
    task |= {"title": visit.text("title"), "minutes": visit.read("minutes", values.minutes)}
    steering.add_task(visit.handle, {name: value for name, value in task.items() if value})
    return Done()


def configure(visit: Visit) -> Done:
    now = visit.handle.mission.settings
    fields = [
        Field("minutes", _("Global budget in minutes; 0 for none"), f"{now.minutes or 0:g}", short=True),
        Field("max_cost", _("The spending cap in dollars; 0 for none."), f"{now.max_cost or 0:g}", short=True),
        Field("agents", _("The most agents at work at once."), str(now.agents), short=True),
        Field(
            "router",
            _("Router"),
            "on" * now.router,
            {"on": _("on: the level chooses the model"), "": _("off")},
            short=True,
        ),
        Field("setup", _("The command that prepares a worktree; empty for none."), now.setup or "", lines=2),
        Field("check", _("The command that a merge must pass; empty for none."), now.check or "", lines=2),
    ]
    visit.ask(Question(_("Settings"), _("Save"), fields=fields), now)
    # Sent back as they were shown, the figures would be rounded, and the cap would lift the autopilot's limit.
    changed = {field.name for field in fields if visit[field.name].strip() != field.value}
    steering.configure(
        visit.handle,
        minutes=visit.read("minutes", _minutes_or_zero) if "minutes" in changed else None,
        max_cost=visit.read("max_cost", cap) if "max_cost" in changed else None,
        agents=visit.read("agents", values.count(MAX_POOL_AGENTS)),
        router=bool(visit["router"]),
        setup=visit["setup"].strip(),
        check=visit["check"].strip(),
    )
    return Done(_("Settings changed."))


def resume(visit: Visit) -> Done:
    mission, fields = visit.handle.mission, []
    if mission.budget_spent:
        fields.append(Field("minutes", _("The global budget is spent. Minutes to add:"), "15", required=True))
    if mission.over_cap or mission.reason == Reason(Code.AUTOPILOT_SPENT):
        fields.append(Field("max_cost", _("The spending cap is reached. The new cap, in dollars:"), required=True))
    if fields:
        visit.ask(Question(_("Resume the mission"), _("Resume"), fields=fields))
    steering.resume(visit.handle, visit.read("minutes", values.minutes), visit.read("max_cost", dollars))
    return Done(_("Resumed."))


def finish(visit: Visit) -> Done:
    text = _("Finish with what is merged? Unfinished cards go back to their column.")
    visit.ask(Question(_("Finish the mission"), _("Finish"), text))
    steering.finish(visit.handle)
    return Done()


def stop(visit: Visit) -> Done:
    launch = visit.handle.mission.launch
    text = _("Stop the mission now? All work is kept, and unfinished cards go back to their column.")
    visit.ask(
        Question(_("Stop the mission"), _("Stop"), text if launch else _("Give up this plan?"), danger=True), launch
    )
    steering.stop(visit.handle)
    return Done()
