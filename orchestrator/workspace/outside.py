"""Start an outside agent, such as Claude Code, within a worktree's limits on writing."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.workspace import launcher
from orchestrator.workspace.processes import guarded
from orchestrator.workspace.worktree import Worktree

# What would aim its git at another repository, or let it act as the user on the desktop or on a remote.
_WITHHELD = ("GIT_", "PUPITRE_", "SSH_AUTH_SOCK", "DBUS_")


@contextmanager
def outside_program(
    place: Worktree | Path,
    arguments: Sequence[str],
    *,
    variables: Mapping[str, str],
    writable: Sequence[Path] = (),
    readable: Sequence[Path] = (),
    passed_on: Sequence[str] = (),
) -> Iterator[Path]:
    """An executable that runs `arguments`, then its own. All it started ends with this block, or with the runner.

    The program has the user's environment and `variables`, and of its caller's only those with a prefix in `passed_on`.
    A `place` that is a plain folder is for the orchestrator, which has no tool to confine.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    if isinstance(place, Worktree):
        environment |= place.environment()
        arguments, environment = place.confine_outside(arguments, environment, writable=writable, readable=readable)
    order = {
        "folder": str(place.path if isinstance(place, Worktree) else place),
        "arguments": guarded(arguments, lingers=True),
        "environment": environment | dict(variables),
        "passed_on": list(passed_on),
    }
    with TemporaryDirectory(prefix="pupitre-", dir="/tmp") as scratch:  # Which no sandbox shows.
        folder = Path(scratch)
        (folder / "order.json").write_text(json.dumps(order))
        program = folder / "agent"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", launcher.__file__, scratch])} "$@"\n')
        program.chmod(0o700)
        os.mkfifo(folder / "lifeline")
        with (folder / "lifeline").open("r+b", buffering=0):
            yield program
