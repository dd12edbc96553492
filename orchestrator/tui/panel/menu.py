"""What can be done to a mission now, and to its selected task. Each action reaches a key and the menu."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from kanban.storage.public import Store
from kanban.tui.toolkit.commands import Command
from kanban.tui.toolkit.dialogs import toast
from orchestrator.base.i18n import _
from orchestrator.mission.actions import Action, available
from orchestrator.mission.state import Task
from orchestrator.mission.statuses import ACCOMPLISHED
from orchestrator.service import inspecting
from orchestrator.service.handle import Handle
from orchestrator.tui.actions.dialogues import start
from orchestrator.tui.actions.diff_screen import DiffScreen
from orchestrator.tui.actions.groups import link_groups
from orchestrator.tui.actions.landing import Lander
from orchestrator.tui.panel.sheets import past_plan
from orchestrator.tui.widgets.diff_view import DiffView
from orchestrator.tui.widgets.page_screen import PageScreen
from orchestrator.views import words
from orchestrator.views.diffs.patch import Line
from orchestrator.views.reasons import explain

# The action, its key, its title, its name in the key bar, and what it does.
Offer = tuple[Action, str, str, str, Callable[[], Awaitable[object]]]


class Actions:
    def __init__(self, app: App[Any], handle: Handle, plan_again: Callable[[], None]) -> None:
        self._app, self._handle, self._mission = app, handle, handle.mission
        self._plan_again, self._steer = plan_again, Lander(app, handle)

    def commands(self, task: Task | None) -> list[Command]:
        allowed, steer = available(self._mission, task), self._steer
        tasks = filter(None, (task, *self._mission.tasks.values()))
        asking = [each for each in tasks if each.attempt.approval or each.held_findings]
        approve = _("Approve or refuse what waits for you")
        offers: list[Offer] = [
            (Action.APPROVE, "p", approve, _("Approve…"), lambda: steer.answer_for(asking[0])),
            (Action.RESUME, "R", _("Resume the mission"), _("Resume"), steer.resume),
            *(self._of_task(task, allowed) if task else ()),
            *self._of_mission(),
        ]
        return [
            Command(title, partial(start, self._app, act), (key,), hint)
            for action, key, title, hint, act in offers
            if action in allowed
        ]

    def _of_task(self, task: Task, allowed: set[Action]) -> list[Offer]:
        steer, name = self._steer, task.agent or ""
        its_tasks = [each for each in self._mission.tasks.values() if each.agent == name]
        task_diff = partial(self._diff, task.spec.title, [task], task=task.id)
        agent_diff = partial(self._diff, name, its_tasks, agent=name)
        write, interrupt = _("Write to {agent}").format(agent=name), _("Interrupt {agent}").format(agent=name)
        minutes = _("Minutes") if Action.EDIT in allowed else ""
        return [
            (Action.ANSWER, "A", _("Answer {agent}").format(agent=name), _("Answer"), partial(steer.answer, task)),
            (Action.MERGE, "g", _("Merge the task"), _("Merge"), partial(steer.merge, task)),
            (Action.WRITE, "w", write, _("Write"), partial(steer.write, task)),
            (Action.INTERRUPT, "i", interrupt, _("Interrupt"), partial(steer.interrupt, task)),
            (Action.REVIEW_TASK, "d", _("Diff of the task"), _("Diff"), task_diff),
            (Action.EXTEND, "e", _("Extend its budget"), _("Extend"), partial(steer.extend, task)),
            (Action.REASSIGN, "r", _("Reassign it, or send it back"), _("Reassign"), partial(steer.reassign, task)),
            (Action.EDIT, "l", _("Change its level"), _("Level"), partial(steer.level, task)),
            (Action.SET_MINUTES, "t", _("Change its minutes"), minutes, partial(steer.minutes, task)),
            (Action.EDIT, "o", _("Change its owner"), _("Owner"), partial(steer.owner, task)),
            (Action.DROP, "x", _("Drop the task"), _("Drop"), partial(steer.drop, task)),
            (Action.REVERT, "Z", _("Revert its card"), "", partial(steer.revert, task.id)),
            (Action.OPEN_AGENT_SHELL, "W", _("Open a shell in its worktree"), "", partial(steer.open_shell, name)),
            (Action.REVIEW_TASK, "V", _("Diff of {agent}").format(agent=name), "", agent_diff),
        ]

    def _of_mission(self) -> list[Offer]:
        steer = self._steer
        diff = partial(self._diff, self._mission.branch, self._mission.having("merged"))
        return [
            (Action.LAND, "P", _("Land it in your branch"), _("Land"), steer.land),
            (Action.LAND, "Q", _("Land as one commit"), "", partial(steer.land, squash=True)),
            (
                Action.REVISE,
                "E",
                _("Ask for changes"),
                "",
                lambda: steer.comment(self._mission.having(*ACCOMPLISHED), None),
            ),
            (Action.LAND, "N", _("Open or update a pull request"), "", steer.propose),
            (Action.FEEDBACK, "f", _("Take the pull request's feedback"), _("Feedback"), steer.feedback),
            (Action.UPDATE, "B", _("Take your newer commits"), "", steer.update),
            (Action.TAKE_WORK, "Y", _("Copy the commands"), "", steer.copy_commands),
            (Action.REVIEW, "D", _("Diff of the mission"), _("Whole diff"), diff),
            (Action.PREVIEW, "v", _("Preview the project"), _("Preview"), steer.preview),
            (Action.MERGE_ALL, "G", _("Merge all that is done"), "", steer.merge),
            (Action.WRITE_TO_ALL, "T", _("Write to all agents"), "", steer.write_to_all),
            (Action.ADD_TASK, "a", _("Add a task"), "", steer.add_task),
            (Action.CONFIGURE, "s", _("Settings"), _("Settings"), steer.settings),
            (Action.CONFIGURE, "L", _("Link or unlink groups"), "", self._groups),
            (Action.FINISH, "F", _("Finish the mission"), "", steer.finish),
            (Action.STOP, "S", _("Stop the mission"), "", steer.stop),
            (Action.OPEN_SHELL, "O", _("Open a shell in the mission's worktree"), "", partial(steer.open_shell, None)),
            (Action.DISCARD, "X", _("Discard the mission"), "", steer.discard),
            (Action.REVIEW, "H", _("The whole plan"), "", self._whole_plan),
            (Action.CLEAN, "C", _("Clean up the worktrees"), _("Clean"), steer.clean),
        ]

    async def _diff(self, title: str, tasks: list[Task], **subject: Any) -> None:
        """`subject` goes to `inspecting.diff`, and `tasks` are those whose work it shows."""

        async def comment(line: Line | None) -> None:
            await self._steer.comment(tasks, line)
            screen.show_notes()

        def reviewing(view: DiffView) -> list[Command]:
            acts: list[tuple[str, str, Callable[[], Awaitable[object]]]] = [
                ("c", _("Comment"), lambda: comment(view.line)),
                ("C", _("On the card"), lambda: comment(None)),
                ("v", _("Checks"), self._steer.tick),
            ]
            if not subject and inspecting.was_reviewed(self._handle):
                recent = partial(self._diff, _("Since your last review"), tasks, since_review=True)
                acts.append(("r", _("Since review"), recent))
            return [Command(name, partial(start, self._app, act), (key,), name) for key, name, act in acts]

        screen = DiffScreen(
            title, lambda: inspecting.diff(self._handle, **subject), reviewing, words.accepted(*tasks), self._handle
        )
        await self._app.push_screen(screen)
        if not subject and (warning := await asyncio.to_thread(inspecting.branch_warning, self._mission)):
            toast(self._app, explain(warning), "warning")

    async def _whole_plan(self) -> None:
        await self._app.push_screen(PageScreen(past_plan(self._mission)))

    async def _groups(self) -> None:
        brief = self._mission.brief
        if await link_groups(self._app, Store(Path(brief.root), brief.board)) and self._mission.phase == "proposed":
            await self._steer.confirm(_("This plan was made for other groups. Plan again?"), _("Plan again"))
            self._plan_again()
