"""A mission on two workers, and what goes wrong between machines.

Each fault strikes as an agent calls the model, and no agent is answered until it has healed.
"""

import threading
import time
from contextlib import ExitStack, suppress

import psutil

from tests.campaign import faults
from tests.campaign.guarantees import Broken
from tests.campaign.place import KEY
from tests.campaign.trial import Trial
from tests.orchestrator.pool.farm import Cable, Farm, Server
from tests.warm import Launcher

_LOST_SECONDS = 4
_WORKERS = ("one", "two")


class PoolTrial(Trial):
    def run(self):
        place, scenario = self.place, self.scenario
        with (place.home / ".config/pupitre/config.toml").open("a") as settings:
            settings.write(f"\n[temporal]\nsave_seconds = 1\nlost_seconds = {_LOST_SECONDS}\n")
        self._struck, self._healed, self._countdown = threading.Event(), threading.Event(), 0
        self._healed.set()
        self.model.before_work = self._hold_if_due
        with ExitStack() as stack:
            self._temporal = stack.enter_context(Server(place.folder / "temporal"))
            self._cable = stack.enter_context(Cable(self._temporal))
            environment = place.environment | {"ANTHROPIC_BASE_URL": self.server.url, "ANTHROPIC_API_KEY": KEY}
            popen = Launcher(self.launcher.address).popen
            self._farm = stack.enter_context(Farm(self._temporal, place.home / "workers", environment, popen))
            stack.callback(self._healed.set)
            place.environment["PUPITRE_TEMPORAL"] = self._temporal.address
            self._start_workers()
            self._countdown = scenario.faults[0][0]
            self._go_on()
            for (_requests, kind), (following, _kind) in zip(
                scenario.faults, [*scenario.faults[1:], (0, "")], strict=True
            ):
                while not self._struck.is_set():
                    self._wait(lambda: self._struck.is_set() or not self.runner(), "the runner hangs")
                    if not self._struck.is_set() and not self._go_on():
                        return self._judge()
                self._note(f"* {kind}")
                self.outcome.injected.append(kind)  # First, since a recovery is judged by what has struck.
                getattr(self, kind.replace(" ", "_"))()
                self.checker.at_any_moment()
                self._wait_until_all_is_home()
                self._struck.clear()
                self._countdown = following
                self._healed.set()
            return self.see_it_through()

    def _hold_if_due(self):
        self._countdown -= 1
        if self._countdown == 0:
            self._healed.clear()
            self._struck.set()
        self._healed.wait()

    def _start_workers(self):
        config = f"[sandbox]\nenabled = {str(self.scenario.sandbox).lower()}"
        for name in _WORKERS:
            self._farm.start(name, "--slots", "2", address=self._cable.address, config=config)

    def _made(self):
        return self.place.ledger("file") | self.place.ledger("commit")

    def _wait_until_all_is_home(self):
        def missing():
            place = self.place
            files = place.ledger("file") - set(place.git("rev-list", "--objects", "--glob=refs/*").split())
            files -= {path.name for path in place.worktrees.glob("*/*")}
            return [
                *files,
                *(each for each in place.ledger("commit") if place.git("cat-file", "-e", each, check=False) is None),
            ]

        try:
            self._wait(lambda: not missing() or time.sleep(0.2), "not yet")
        except Broken:
            raise Broken("G6", f"never sent home: {missing()}") from None

    def _until_given_up(self):
        """Every agent at work has lost its worker, and says so."""

        def says_so():
            cards = [self.place.card(title).get("progress", {}) for title in self.scenario.tasks]
            return all("a free worker" in card.get("reason", "") for card in cards if card.get("status") == "running")

        self._wait(says_so, "a lost worker is not noticed")

    def worker_killed(self):
        """What is newer than the last save may be lost, and another agent's command may be running still."""
        saved = self._made()
        self._wait_until_all_is_home()
        for worker in self._farm.workers.values():
            worker.kill()
        self._until_given_up()
        self.place.unsaved |= self._made() - saved
        self._start_workers()

    def worker_frozen(self):
        for worker in self._farm.workers.values():
            worker.suspend()
        self._until_given_up()
        for worker in self._farm.workers.values():
            worker.resume()

    def worker_cut_off(self):
        self._cable.pull()
        self._until_given_up()
        self._cable.cut = False

    def server_restarted(self):
        self._temporal.restart()

    def runner_killed(self):
        faults.runner_killed(self)
        self._wait(lambda: not self.runner(), "the runner outlives a kill")
        self._go_on()

    def laptop_asleep(self):
        with suppress(psutil.NoSuchProcess):
            (runner := self.runner()).suspend()
            time.sleep(2 * _LOST_SECONDS)
            runner.resume()
