"""The user's tools as short dialogues: ask what is missing, then tell the runner. Each runs in a worker."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.app import App

from kanban.model import values
from kanban.model.cards import LEVELS
from kanban.tui.toolkit.dialogs import Ask, Confirm, Menu, toast
from kanban.tui.toolkit.error_toasts import errors_shown
from orchestrator.base.amounts import cap, dollars
from orchestrator.base.i18n import _
from orchestrator.mission.brief import Level
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Task
from orchestrator.service import steering
from orchestrator.service.handle import Handle
from orchestrator.tui.actions.approval import ApprovalDialog
from orchestrator.tui.actions.question import QuestionDialog
from orchestrator.views import words
from orchestrator.views.reasons import in_words, named

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Cancelled(Exception):
    """The user left a dialogue."""


def start(app: App[Any], dialogue: Callable[[], Awaitable[object]]) -> None:
    """In the app's worker, so that a refusal is still shown to a user who has left the screen."""

    async def run() -> None:
        with errors_shown(app), in_words(), suppress(Cancelled):
            await dialogue()

    app.run_worker(run())


def _required(typed: str) -> str:
    if not typed:
        raise Cancelled
    return typed


def _minutes(typed: str) -> float | None:
    return values.minutes(_required(typed))


def _minutes_or_none(typed: str) -> float | None:
    return None if typed == "0" else values.minutes(typed)


async def ask(app: App[Any], question: str, read: Callable[[str], _T], value: str = "") -> _T:
    """Asks again, with what was typed, until `read` accepts it."""
    fault = ""
    while (typed := await app.push_screen_wait(Ask(question + fault, value))) is not None:
        try:
            return read(typed.strip())
        except ValueError as error:
            value, fault = typed, f"\n! {error}"
    raise Cancelled


class Steering:
    def __init__(self, app: App[Any], handle: Handle) -> None:
        self._app, self._handle, self._mission = app, handle, handle.mission

    async def _do(self, act: Callable[Concatenate[Handle, _P], _T], *given: _P.args, **named: _P.kwargs) -> _T:
        return await asyncio.to_thread(act, self._handle, *given, **named)

    async def _ask(self, question: str, read: Callable[[str], Any] = _required, value: str = "") -> Any:
        return await ask(self._app, question, read, value)

    async def _choose(self, title: str, entries: Sequence[tuple[str, str]]) -> int:
        if (index := await self._app.push_screen_wait(Menu(title, entries))) is None:
            raise Cancelled
        return index

    async def confirm(self, question: str, yes: str) -> None:
        if not await self._app.push_screen_wait(Confirm(question, yes)):
            raise Cancelled

    async def _level(self, title: str, *, keep: bool = False) -> Level | None:
        settings = self._mission.settings
        entries = [(level, model if settings.router else "") for level, model in settings.models.items()]
        entries.sort(key=lambda entry: LEVELS.index(entry[0]))
        index = await self._choose(
            _("Level of: {title}").format(title=title), [*[(_("The same"), "")] * keep, *entries]
        )
        return None if keep and not index else entries[index - keep][0]

    async def _agent(self, title: str, nobody: str) -> str:
        """Empty for `nobody`."""
        mission = self._mission
        members = (member for group in mission.brief.groups.values() for member in group.members)
        names = list(dict.fromkeys([*mission.agents, *members]))
        known = [(name, mission.group_of_agent(name) or "") for name in names]
        index = await self._choose(title, [(nobody, ""), *known, (_("A new agent…"), "")])
        return ["", *names][index] if index <= len(names) else str(await self._ask(_("The new agent's name")))

    async def level(self, task: Task) -> None:
        await self._do(steering.edit, task.id, level=await self._level(task.spec.title))

    async def minutes(self, task: Task) -> None:
        question = _("Minutes for: {title}").format(title=task.spec.title)
        await self._do(steering.edit, task.id, minutes=await self._ask(question, _minutes, f"{task.spec.minutes:g}"))

    async def owner(self, task: Task) -> None:
        owner = await self._agent(_("Owner of: {title}").format(title=task.spec.title), _("Any agent"))
        await self._do(steering.edit, task.id, owner=owner)

    async def drop(self, task: Task) -> None:
        await self.confirm(_('Drop "{title}"? Any work done on it is kept.').format(title=task.spec.title), _("Drop"))
        await self._do(steering.drop, task.id)

    async def write(self, task: Task) -> None:
        message = await self._ask(_("Message to {agent}").format(agent=task.agent))
        await self._do(steering.write, str(task.agent), message)
        toast(self._app, _("Sent to {agent}.").format(agent=task.agent))

    async def answer(self, task: Task) -> None:
        assert task.question is not None
        text = await self._app.push_screen_wait(QuestionDialog(task.agent or "", task.question))
        if text:
            await self._do(steering.answer, task.id, text)
            toast(self._app, _("Sent to {agent}.").format(agent=task.agent))

    async def write_to_all(self) -> None:
        await self._do(steering.write, "all", await self._ask(_("Message to all agents")))

    async def interrupt(self, task: Task) -> None:
        await self._do(steering.interrupt, str(task.agent))

    async def answer_for(self, task: Task) -> None:
        if approval := task.attempt.approval:
            subject, request = str(task.agent), approval.request
            heading = _("{agent} wants to run:").format(agent=task.agent)
            dialog = ApprovalDialog(heading, approval.command, _("Run it (y)"), _("Refuse (n)"))
        else:
            subject, request = task.id, task.held_request
            heading = _("Held for you to accept or send back: {title}").format(title=task.spec.title)
            found = "\n".join(named(task.held_findings))
            dialog = ApprovalDialog(heading, found, _("Accept and merge (y)"), _("Send back (n)"))
        approved = await self._app.push_screen_wait(dialog)
        if approved:
            await self._do(steering.approve, subject, request)
        elif approved is not None:
            note = await self._ask(_("What should be done differently? (optional)"), str)
            await self._do(steering.deny, subject, request, note=note)

    async def extend(self, task: Task) -> None:
        minutes = await self._ask(_("Minutes to add to: {title}").format(title=task.spec.title), _minutes, "5")
        extended = await self._do(steering.extend, task.id, minutes)
        toast(self._app, words.now_has(extended.mission.tasks[task.id]))

    async def reassign(self, task: Task) -> None:
        agent = await self._agent(_("Who takes: {title}").format(title=task.spec.title), _("Send it back"))
        level = await self._level(task.spec.title, keep=True)
        note = await self._ask(_("What should be done differently? (optional)"), str)
        await self._do(steering.reassign, task.id, agent=agent or None, level=level, note=note or None)

    async def try_again(self, task: Task) -> None:
        note = await self._ask(_("What should be done differently? (optional)"), str)
        await self._do(steering.reassign, task.id, agent=None, level=None, note=note or None)

    async def merge(self, *tasks: Task) -> None:
        await self._do(steering.merge, tasks=[task.id for task in tasks])

    async def add_task(self) -> None:
        title = await self._ask(_("The new task's title"))
        task = {"title": title, "instruction": await self._ask(_("What must its agent do?"), value=title)}
        task["minutes"] = await self._ask(_("Minutes for: {title}").format(title=title), _minutes, "10")
        if self._mission.settings.router:
            task["level"] = await self._level(title)
        if groups := self._mission.brief.groups:
            entries = [(_("generalist"), ""), *((name, group.speciality) for name, group in groups.items())]
            task["group"] = [None, *groups][await self._choose(_("Its group"), entries)]
        await self._do(steering.add_task, task)

    async def settings(self) -> None:
        now = self._mission.settings
        entries = [
            (_("Global budget"), words.minutes(now.minutes) if now.minutes else _("no limit")),
            (_("Agents"), _("{count} at most").format(count=now.agents)),
            (_("Router"), _("on: the level chooses the model") if now.router else _("off")),
            (_("Spending cap"), f"${now.max_cost:g}" if now.max_cost else _("no limit")),
            (_("Setup"), now.setup or _("none")),
            (_("Check"), now.check or _("none: merges are not tested")),
        ]
        match await self._choose(_("Settings"), entries):
            case 0:
                question = _("Global budget in minutes; 0 for none")
                minutes = await self._ask(question, _minutes_or_none, f"{now.minutes or 0:g}")
                await self._do(steering.configure, minutes=minutes or 0)
            case 1:
                agents = await self._ask(
                    _("The most agents at work at once."), values.count(now.most_agents), str(now.agents)
                )
                await self._do(steering.configure, agents=agents)
            case 2:
                await self._do(steering.configure, router=not now.router)
            case 3:
                question, value = _("The spending cap in dollars; 0 for none."), f"{now.max_cost or 0:g}"
                await self._do(steering.configure, max_cost=await self._ask(question, cap, value))
            case 4:
                question = _("The command that prepares a worktree; empty for none.")
                await self._do(steering.configure, setup=await self._ask(question, str, now.setup or ""))
            case _:
                question = _("The command that a merge must pass; empty for none.")
                await self._do(steering.configure, check=await self._ask(question, str, now.check or ""))

    async def resume(self) -> None:
        minutes = None
        if self._mission.budget_spent:
            minutes = await self._ask(_("The global budget is spent. Minutes to add:"), _minutes, "15")
        cap = (
            await self._ask(_("The spending cap is reached. The new cap, in dollars:"), dollars)
            if self._mission.over_cap or self._mission.reason == Reason(Code.AUTOPILOT_SPENT)
            else None
        )
        await self._do(steering.resume, minutes=minutes, max_cost=cap)

    async def finish(self) -> None:
        await self.confirm(_("Finish with what is merged? Unfinished cards go back to their column."), _("Finish"))
        await self._do(steering.finish)

    async def stop(self) -> None:
        question = _("Stop the mission now? All work is kept, and unfinished cards go back to their column.")
        await self.confirm(question if self._mission.launch else _("Give up this plan?"), _("Stop"))
        await self._do(steering.stop)
