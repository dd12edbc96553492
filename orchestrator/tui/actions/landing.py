"""Land a mission, update its branch or revert a card, from the board or from the mission's panel."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from kanban.model.errors import UserError
from kanban.plugins import BoardCommand, Host
from kanban.tui.toolkit.dialogs import Menu, toast
from orchestrator.base.i18n import _
from orchestrator.mission.actions import Action, available
from orchestrator.mission.reasons import Rejected
from orchestrator.service.handle import Handle, reread
from orchestrator.service.inspecting import awaits_landing
from orchestrator.service.result import branch_changes, landing, pull_requests
from orchestrator.tui.actions.dialogues import Cancelled, start
from orchestrator.tui.actions.reviewing import Review
from orchestrator.views.reasons import explain
from orchestrator.views.result import landing as words
from orchestrator.views.result.pull_requests import feedback_taken

_T = TypeVar("_T")
_OUTPUT_LINES = 8  # Of a failed check, so that a dialog's buttons stay on a small screen.


def _shortened(text: str) -> str:
    first, *rest = text.splitlines()
    return "\n".join([first, *rest[-_OUTPUT_LINES:]])


class Lander(Review):
    """`show_plan` opens the mission's panel, where a task waits for the green light."""

    def __init__(self, app: App[Any], handle: Handle, show_plan: Callable[[], None] = lambda: None) -> None:
        super().__init__(app, handle)
        self._show_plan = show_plan

    async def land(self, *, squash: bool = False) -> None:
        try:
            plan = await self._do(landing.preview, squash=squash)
            await self.confirm(landing.in_words(self._handle, plan), _("Land"))
            if plan.check:
                toast(self._app, _("Checking the result…"))
            done = await self._land(plan)
        except Rejected as refused:
            if refused.reason.code not in landing.FOR_AN_AGENT:
                raise
            await self.confirm(_shortened(explain(refused.reason)), _("Hand it to an agent"))
            return await self.update()
        said = words.landed(plan.branch, done.commit, done.parent, squash=plan.squash, flaky=done.flaky)
        self._handle = await self._do(reread)
        await self.confirm(f"{said}\n\n{_('Remove its worktrees?')}", _("Clean"))
        return await self.clean()

    async def _land(self, plan: landing.Landing) -> landing.Landed:
        checked = await self._do(landing.check, plan)
        if plan.signed:
            return await self._on_the_terminal(partial(landing.land, self._handle, checked))
        return await self._do(landing.land, checked)

    async def _on_the_terminal(self, act: Callable[[], _T], notice: str = "") -> _T:
        """Give up the screen, since a passphrase may be asked for."""
        with suppress(SuspendNotSupported), self._app.suspend():
            print(notice, end="\n" * bool(notice), flush=True)
            return act()
        return await asyncio.to_thread(act)

    async def propose(self) -> None:
        proposal = await self._do(pull_requests.preview)
        await self.confirm(pull_requests.in_words(self._handle, proposal), _("Push"))
        said = await self._on_the_terminal(partial(pull_requests.push, self._handle, proposal), _("Pushing…"))
        address = await self._do(pull_requests.publish, proposal, said)
        outcome = pull_requests.outcome_in_words(proposal, address)
        if address is None or proposal.target:  # The cards keep the link.
            return toast(self._app, f"{outcome} {address or ''}")
        await self.confirm(f"{outcome}\n{address}", _("Copy the address"))
        return self._app.copy_to_clipboard(address)

    async def feedback(self) -> None:
        toast(self._app, _("Reading the pull request…"))
        found = await self._do(pull_requests.take_feedback)
        toast(self._app, feedback_taken(len(found.tasks), found.left))
        if found.tasks:
            self._show_plan()

    async def update(self) -> None:
        toast(self._app, _("Updating the mission branch…"))
        done = await self._do(branch_changes.update)
        said = _shortened(words.updated(done.handle.mission, done.branch, done.for_an_agent))
        toast(self._app, said, "warning" if done.for_an_agent else "information")
        if done.for_an_agent:
            self._show_plan()

    async def revert(self, subject: str) -> None:
        """`subject` is a card's id, or a task's."""
        plan = await self._do(branch_changes.preview_revert, subject)
        await self.confirm(
            words.revert_plan(self._mission, plan.cards, plan.dependents, in_head=plan.landed), _("Revert")
        )
        await self._do(branch_changes.revert, plan)
        toast(self._app, words.reverted(in_head=plan.landed))


class BoardLanding:
    """On the board, the mission meant is that of the selected card, else the only one that fits."""

    def __init__(self, host: Host, missions: Callable[[], Sequence[Handle]], show: Callable[[str], None]) -> None:
        self._host, self._missions, self._show = host, missions, show

    def commands(self) -> list[BoardCommand]:
        run = partial(start, self._host.app)
        return [
            BoardCommand(_("Land it in your branch"), partial(run, self._land), "P", _("Land")),
            BoardCommand(_("Land as one commit"), partial(run, partial(self._land, squash=True))),
            BoardCommand(_("Open or update a pull request"), partial(run, self._propose), "N", ""),
            BoardCommand(_("Take the pull request's feedback"), partial(run, self._feedback)),
            BoardCommand(_("Take your newer commits"), partial(run, self._update), "B", ""),
            BoardCommand(_("Revert the card"), partial(run, self._revert), "Z", ""),
        ]

    def _lander(self, handle: Handle) -> Lander:
        return Lander(self._host.app, handle, partial(self._show, handle.mission.name))

    def _selected(self, among: Sequence[Handle]) -> list[Handle]:
        name = self._host.card.progress.get("mission") if self._host.card else None
        return [handle for handle in among if handle.mission.name == name]

    async def _choose(self, fits: Callable[[Handle], bool], otherwise: str) -> Lander:
        known = self._missions()
        fitting = await asyncio.to_thread(lambda: list(filter(fits, self._selected(known))) or [*filter(fits, known)])
        # The mission of a card that is selected says best why it does not fit.
        if not (fitting := fitting or self._selected(known)):
            raise UserError(otherwise)
        menu = Menu(_("Missions"), [(handle.mission.name, "") for handle in fitting])
        index = await self._host.app.push_screen_wait(menu) if len(fitting) > 1 else 0
        if index is None:
            raise Cancelled
        return self._lander(fitting[index])

    async def _unlanded(self) -> Lander:
        return await self._choose(lambda handle: awaits_landing(handle.mission), _("No mission waits to be landed."))

    async def _land(self, *, squash: bool = False) -> None:
        await (await self._unlanded()).land(squash=squash)

    async def _propose(self) -> None:
        await (await self._unlanded()).propose()

    async def _feedback(self) -> None:
        def fits(handle: Handle) -> bool:
            return Action.FEEDBACK in available(handle.mission)

        await (await self._choose(fits, _("No mission has an open pull request."))).feedback()

    async def _update(self) -> None:
        def fits(handle: Handle) -> bool:
            mission = handle.mission
            return Action.UPDATE in available(mission) and (mission.live or awaits_landing(mission))

        await (await self._choose(fits, _("No mission is under way, or waits to be landed."))).update()

    async def _revert(self) -> None:
        card, holders = self._host.card, self._selected(self._missions())
        if card is None or not holders:
            raise UserError(_("Select a card that a mission of this clone has merged."))
        await self._lander(holders[0]).revert(card.id)
