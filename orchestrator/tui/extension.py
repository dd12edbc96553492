"""What the orchestrator adds to an open board."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kanban.model.errors import UserError
from kanban.plugins import Badge, BoardCommand, BoardExtension, Card, Column, ColumnAction, Host
from kanban.tui.toolkit.dialogs import Ask, Menu, toast
from kanban.tui.toolkit.error_toasts import errors_shown
from orchestrator.base.i18n import _
from orchestrator.mission.actions import Action, available
from orchestrator.mission.state import Mission
from orchestrator.service import planning
from orchestrator.service.live.overlay import Overlay
from orchestrator.service.live.watching import MissionFeed, Reading
from orchestrator.service.planning import PlanRequest
from orchestrator.service.result import pull_requests
from orchestrator.tui.actions.dialogues import start
from orchestrator.tui.actions.groups import link_groups
from orchestrator.tui.actions.landing import BoardLanding
from orchestrator.tui.board_sync import BoardSync
from orchestrator.tui.widgets.notice import NoticeBar
from orchestrator.views import autopilot as autopilot_view
from orchestrator.views import progress, words
from orchestrator.views.alerts import Alert
from orchestrator.views.inbox import Item
from orchestrator.views.reasons import in_words

if TYPE_CHECKING:
    from orchestrator.tui.actions.inbox import InboxDialog
    from orchestrator.tui.panel.mission_screen import MissionScreen


class MissionExtension(BoardExtension):
    def __init__(self, host: Host) -> None:
        self._host = host
        self._app = host.app
        self._reading = Reading()
        self._overlay = Overlay()
        self._asking: set[tuple[str | None, str | None]] = set()
        self._being_run: set[str] = set()  # Cards whose plan exists only while the user confirms it.
        self._closed = False
        self._pull_requests = pull_requests.Watch()
        self._screens: list[MissionScreen] = []
        self._inbox: InboxDialog | None = None
        self._notice = NoticeBar()
        self._app.screen_stack[0].mount(self._notice, after=0)
        self._feed = MissionFeed(host.store, lambda: host.cards, partial(self._app.call_later, self._accept))
        self._feed.watcher.start()
        self._sync = BoardSync(host) if host.store.is_shared else None

    def close(self) -> None:
        self._closed = True
        self._pull_requests.stop()
        self._feed.stop()
        if self._sync:
            self._sync.close()

    def column_actions(self) -> Sequence[ColumnAction]:
        gloss = _("Plan with the orchestrator")
        return (
            ColumnAction(words.PLAN_ACTION, self._plan_column, "" if gloss == words.PLAN_ACTION else gloss),
            ColumnAction(_("Plan offline"), partial(self._plan_column, offline=True), _("one task per card, no model")),
            ColumnAction(_("Stop the autopilot"), lambda _column, _cards: self._stop_autopilot())
            if self._reading.autopilot
            else ColumnAction(
                _("Autopilot"), lambda column, _cards: self._autopilot(column.id), _("run its cards as they come")
            ),
        )

    def commands(self) -> Sequence[BoardCommand]:
        if self._reading.landed is not None:
            return self._commands()
        return [replace(each, run=partial(self._after_reading, each.run)) for each in self._commands()]

    def _after_reading(self, run: Callable[[], None]) -> None:
        """A key that comes before the missions are read would find none. Blocking keeps the next keys behind it."""
        self._accept(self._feed.read(), [])
        run()

    def _commands(self) -> Sequence[BoardCommand]:
        return (
            BoardCommand(_("Run the card, or the selection"), self._run, "r", _("Run")),
            BoardCommand(_("Inbox: all that waits for you"), self._open_inbox, "I", _("Inbox")),
            BoardCommand(_("Plan the card, or the selection"), self._plan_chosen, "R", ""),
            BoardCommand(_("Add the card, or the selection, to a mission"), self._add_to_mission, "O", ""),
            BoardCommand(_("Mission"), self._choose_mission, "o"),
            BoardCommand(_("Ask"), self._ask_question, "a", ""),
            BoardCommand(_("Answer"), self._answer, "A", ""),
            BoardCommand(_("History of the card"), self._show_history, "y", ""),
            *BoardLanding(self._host, lambda: list(self._reading.missions.values()), self._open).commands(),
            BoardCommand(_("Plan an objective"), self._ask_objective),
            BoardCommand(_("Mend the conflicts of a merge…"), self._mend),
            BoardCommand(_("Link or unlink groups"), self._link_groups),
            *(self._sync.commands() if self._sync else ()),
        )

    def overlay(self, card: Card) -> Card:
        return self._overlay.of(card)

    def badges(self, card: Card) -> Sequence[Badge]:
        return self._overlay.badges(card, _("A answers"))

    def status(self) -> str:
        missions = [followed.mission for followed in self._reading.missions.values()]
        # By name, since two live missions take turns at being the latest.
        shown = sorted((each for each in missions if each.live), key=lambda each: each.name) or missions[:1]
        count = sum(not (item.kind == "plan" and self._being_run & set(item.cards)) for item in self._reading.inbox)
        inbox = _("Inbox ({count})").format(count=count) if count else ""
        autopilot = autopilot_view.headline(self._reading.autopilot) if self._reading.autopilot else ""
        synced = self._sync.status() if self._sync else ""
        return "  |  ".join(filter(None, [inbox, synced, autopilot, *map(progress.headline, shown)]))

    def _accept(self, reading: Reading, alerts: list[Alert]) -> None:
        if self._closed:
            return
        self._reading = reading
        self._overlay.follow(reading)
        self._pull_requests.follow(reading.missions.values())
        self._notice.show(reading.notice, *(each.mission.brief.notice for each in reading.missions.values()))
        self._host.redraw()
        self._screens = [screen for screen in self._screens if screen in self._app.screen_stack]
        for screen in self._screens:
            screen.show(reading.missions.get(screen.handle.mission.name))
        if self._inbox:
            self._inbox.show(reading.inbox)
        in_sight = [screen.handle.mission.name for screen in self._screens]
        alerts = [each for each in alerts if each.about_plan_of not in in_sight]
        for alert in alerts:
            toast(self._app, alert.text, "warning")
        if alerts:
            self._app.bell()

    def _open_inbox(self) -> None:
        from orchestrator.tui.actions.inbox import InboxDialog

        self._inbox = InboxDialog(self._reading.inbox)
        self._app.push_screen(self._inbox, self._deal_with)  # At once, so that it gets the keys typed ahead.

    def _deal_with(self, chosen: tuple[Item, bool] | None) -> None:
        from orchestrator.tui.actions.autopilot import give_consent
        from orchestrator.tui.actions.inbox import act_on

        self._inbox = None
        if chosen is None:
            return
        item, acts = chosen
        if item.kind == "consent":
            self._start(give_consent(self._app, self._host.store, item.cards[0]))
        elif item.mission is None and self._reading.autopilot:
            self._autopilot(self._reading.autopilot.column)
        elif followed := self._reading.missions.get(item.mission or ""):
            show = partial(self._open, followed.mission.name)
            if acts:
                self._start(act_on(self._app, item, followed, show))
            else:
                show()

    def _autopilot(self, column: str) -> None:
        from orchestrator.tui.actions.autopilot import turn_on

        self._start(turn_on(self._app, self._host.store, column, self._reading.autopilot))

    def _stop_autopilot(self) -> None:
        from orchestrator.service import autopilot

        self._start(asyncio.to_thread(autopilot.stop, self._host.store))

    def _choose_mission(self) -> None:
        states = {name: words.phase_name(followed.mission) for name, followed in self._reading.missions.items()}
        states |= dict.fromkeys(self._reading.newer, _("upgrade Pupitre to open it"))
        names = list(states)
        if not names:
            message = _('There is no mission yet. Press m on a column, and choose "{action}".')
            raise UserError(message.format(action=words.PLAN_ACTION))
        if len(names) == 1:
            self._open(names[0])
        else:
            menu = Menu(_("Missions"), list(states.items()))
            self._app.push_screen(menu, lambda index: None if index is None else self._open(names[index]))

    def _open(self, name: str) -> None:
        from orchestrator.tui.panel.mission_screen import MissionScreen

        if followed := self._reading.missions.get(name):
            self._screens.append(MissionScreen(followed, self._plan_again))
            self._app.push_screen(self._screens[-1])
        elif name in self._reading.newer:
            toast(self._app, self._reading.newer[name], "warning")

    def _read_and_open(self, name: str) -> None:
        """Both are posted from one thread, so that the reading that has the mission arrives first."""
        self._feed.read()
        self._app.call_later(self._open, name)

    def _plan_again(self, mission: Mission) -> None:
        with errors_shown(self._app):
            self._app.run_worker(self._plan(planning.same_request(self._host.store, mission)))

    def mend_conflicts(self) -> bool:
        self._mend()
        return True

    def _mend(self) -> None:
        from orchestrator.tui.actions.resolving import offer_to_mend

        self._start(offer_to_mend(self._app, self._host.store))

    def _link_groups(self) -> None:
        self._start(link_groups(self._app, self._host.store))

    def _start(self, work: Awaitable[object]) -> None:
        start(self._app, lambda: work)

    def _chosen(self) -> Sequence[Card]:
        if not (cards := self._host.chosen):
            raise UserError(_("Put the cursor on a card first."))
        return cards

    def _run(self) -> None:
        from orchestrator.tui.actions.running import run_cards

        cards = self._chosen()

        async def run() -> None:
            self._being_run = {card.id for card in cards}
            try:
                await run_cards(self._app, self._host.store, cards)
            finally:
                reading = await asyncio.to_thread(self._feed.read)
                self._being_run = set()
                self._accept(reading, [])

        self._start(run())

    def _plan_chosen(self) -> None:
        self._app.run_worker(self._plan(PlanRequest(cards=self._chosen())))

    def _add_to_mission(self) -> None:
        from orchestrator.tui.actions.running import add_cards

        cards = self._chosen()
        live = [each for each in self._reading.missions.values() if Action.ADD_TASK in available(each.mission)]
        if not live:
            raise UserError(_("No mission is under way. Press r to run the card by itself."))

        async def add() -> None:
            menu = Menu(_("Missions"), [(each.mission.name, words.phase_name(each.mission)) for each in live])
            if (index := await self._app.push_screen_wait(menu) if len(live) > 1 else 0) is not None:
                await add_cards(self._app, self._host.store, live[index], cards)

        self._start(add())

    def _answer(self) -> None:
        """The question on the selected card, else the first that waits."""
        from orchestrator.tui.actions.dialogues import Steering

        selected = self._host.card.id if self._host.card else None
        live = (followed for followed in self._reading.missions.values() if followed.mission.live)
        waiting = [(followed, task) for followed in live for task in followed.mission.tasks.values() if task.question]
        if not waiting:
            raise UserError(_("No agent waits for an answer."))
        followed, task = min(waiting, key=lambda pair: selected not in pair[1].spec.cards)

        self._start(Steering(self._app, followed).answer(task))

    def _show_history(self) -> None:
        from orchestrator.tui.actions.card_history import show_history

        self._start(show_history(self._app, self._host.store, self._host.card))

    def _ask_question(self) -> None:
        from orchestrator.tui.asking_screen import AskingScreen

        self._app.push_screen(AskingScreen(self._host.store, self._host.card))

    def _ask_objective(self) -> None:
        def answered(objective: str | None) -> None:
            if objective and objective.strip():
                self._app.run_worker(self._plan(PlanRequest(objective=objective.strip())))

        self._app.push_screen(Ask(_("What should the mission achieve?")), answered)

    def _plan_column(self, column: Column, cards: Sequence[Card], *, offline: bool = False) -> None:
        filed = {card.id: card for card in self._host.cards}  # The launch checks the plan against the files.
        sent = [filed[card.id] for card in cards if card.id in filed and not filed[card.id].problem]
        sent += [card for card in filed.values() if card.problem]  # Nobody can tell which column those are in.
        self._app.run_worker(self._plan(PlanRequest(column.id, sent, offline=offline)))

    async def _plan(self, request: PlanRequest) -> None:
        subject = (request.column, request.objective)
        if subject in self._asking:  # Asking again must not replace a plan whose runner is only just starting.
            for name, followed in self._reading.missions.items():
                brief = followed.mission.brief
                if (brief.column, brief.objective) == subject and not followed.mission.launch:
                    return self._open(name)
            return None
        self._asking.add(subject)
        with errors_shown(self._app), in_words():
            handle = await asyncio.to_thread(planning.open_plan, self._host.store, request, reuse=True)
            await asyncio.to_thread(self._read_and_open, handle.mission.name)
            updates = planning.make_plan(handle, lambda mission: bool(mission.tasks))
            while await asyncio.to_thread(next, updates, None):  # In steps, so that quitting waits for none.
                pass
        self._asking.discard(subject)
        return None
