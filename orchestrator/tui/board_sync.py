"""Keep an open shared board in sync, and say when it last was."""

import time
from functools import partial

from kanban.model.errors import UserError
from kanban.plugins import BoardCommand, Host
from kanban.tui.toolkit.dialogs import toast
from orchestrator.base.i18n import _
from orchestrator.service.team.syncing import BackgroundSync, Unreachable

_LOOK_SECONDS = 0.5


class BoardSync:
    def __init__(self, host: Host) -> None:
        self._host, self._app = host, host.app
        self._cards, self._drawn = host.cards, ("", 0)
        self._sync = BackgroundSync(host.store.root, partial(self._app.call_later, self._warn))
        self._timer = self._app.set_interval(_LOOK_SECONDS, self._look)
        self._sync.start()

    def commands(self) -> list[BoardCommand]:
        return [BoardCommand(_("Sync the shared board now"), self._sync_now)]

    def status(self) -> str:
        return self._sync.status()

    def close(self) -> None:
        self._timer.stop()
        self._sync.owed |= self._host.cards is not self._cards
        self._sync.close()

    def _sync_now(self) -> None:
        self._sync.now()
        if isinstance(self._sync.trouble, Unreachable):  # The title bar has no room for the cause.
            raise UserError(str(self._sync.trouble))

    def _warn(self, message: str) -> None:
        toast(self._app, message, "warning")

    def _look(self) -> None:
        if self._host.cards is not self._cards:
            self._cards = self._host.cards
            self._sync.edited()
        # Teammates' missions grow older with the clock.
        if (drawn := (self.status(), int(time.time() // 60))) != self._drawn:
            self._drawn = drawn
            self._host.redraw()
