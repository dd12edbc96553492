"""Each command and runner notes its effects before causing them, and can be told to die at one, or to tear a line."""

import os
import re
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from orchestrator.runner import pulse, state_owner
from orchestrator.workspace.landing import switching
from tests.campaign.sabotage import SABOTAGES
from tests.warm import RUNNER

_NUMBERS = re.compile(r"[0-9a-f]{10,}|\d+")
_PRELUDES = re.compile(r'pupitre-guard|"\$@"; }|exec "\$@"')
_GIT = re.compile(r"""(?:^git|\bgit(?= ))(?: -[cC] \S+| --(?:git-dir|work-tree) \S+)* ([a-z][a-z-]+)""")
# The journal has boundaries of its own, and the rest changes nothing that a recovery reads.
_NO_BOUNDARY = ("journal.jsonl", "output.jsonl", ".tmp", "runner.log", "/lock")
_READING = (
    *("status", "rev-parse", "config", "version", "for-each-ref", "merge-base", "diff"),
    *("ls-files", "ls-tree", "rev-list", "log", "grep", "check-attr", "cat-file"),
)


def wire(place, scenario):
    """Called first in each new process."""
    if sys.argv[0] == RUNNER:
        place.runner_pid.write_text(str(os.getpid()))
    if place.impatient.exists():  # Or each frozen runner would take half a minute.
        pulse.SHOWN_SECONDS = pulse.REFUSED_SECONDS = 0.5
    _Wiring(place, scenario).install()
    if scenario.sabotage:
        SABOTAGES[scenario.sabotage]()


class _Wiring:
    def __init__(self, place, scenario):
        self._place = place
        self._scenario = scenario
        self._inside = threading.local()

    def install(self):
        append, now = state_owner.append_entry, time.time
        state_owner.append_entry = lambda folder, events: self._journal(append, folder, events)
        time.time = lambda: now() + float(self._place.clock.readlink().name)
        # In this process, so that a kill ends both it and the command, as a power cut would.
        switching._make_apart = switching._make
        sys.addaudithook(self._audit)

    def _journal(self, append, folder, events):
        names = "+".join(dict.fromkeys(type(event).__name__ for event in events)).removeprefix("ClockAdvanced+")
        self._effect(f"before journal {names}")
        if self._place.tear.exists():
            line = msgspec.json.encode({"at": time.time(), "events": events})
            with suppress(OSError), folder.journal.open("ab") as journal:
                journal.write(line[: 1 + int(self._place.tear.read_text() or 0) % len(line)])
            self._place.tear.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        append(folder, events)
        self._effect(f"after journal {names}")

    def _audit(self, event, arguments):
        if event == "subprocess.Popen":
            line = _PRELUDES.split(" ".join(map(str, arguments[1])))[-1]
            verbs = _GIT.findall(line)
            if not verbs or not set(verbs) <= set(_READING):
                self._effect(f"before git {' '.join(verbs)}" if verbs else "before a command")
        elif event in ("os.rename", "os.remove", "os.link") or (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            path = str(arguments[1] if event in ("os.rename", "os.link") else arguments[0])
            if path.startswith(str(self._place.disk)) and not path.endswith(_NO_BOUNDARY):
                name = "a card" if "/cards/" in path else _NUMBERS.sub("N", Path(path).name)
                self._effect(f"before {event.removeprefix('os.')} {name}")

    def _effect(self, name):
        if getattr(self._inside, "noting", False):
            return
        self._inside.noting = True
        with self._place.effects.open("a") as effects:
            effects.write(f"{name}\n")
        boundary, inside_git = self._scenario.boundary, self._scenario.inside_git
        if boundary and name == boundary[0] and self._place.counted_effects(self._scenario).count(name) == boundary[1]:
            if not inside_git:
                os.kill(os.getpid(), signal.SIGKILL)
            self._place.git_order.write_text("{} {} {}\n".format(*inside_git, "once" * self._scenario.afterwards))
        elif name.startswith("after journal"):
            self._place.git_order.unlink(missing_ok=True)
        self._inside.noting = False
