"""Point this process and its children at a scripted server."""

import math
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kanban.model.errors import UserError
from orchestrator.base.i18n import _


def speed() -> float:
    try:
        if 0.01 <= (factor := float(os.environ.get("PUPITRE_DEMO_SPEED") or 1)) < math.inf:
            return factor
    except ValueError:
        pass
    raise UserError(_("PUPITRE_DEMO_SPEED must be a number from 0.01 up, such as 2 for twice as fast."))


@contextmanager
def rehearsing(root: Path) -> Iterator[None]:
    """Start the scripted server and point the environment at it. After this block, it stays while a runner is alive."""
    key = f"rehearsal-{secrets.token_hex(16)}"
    log_path = root / ".git/pupitre-demo.log"
    with log_path.open("ab") as log:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "orchestrator.demo", str(root), str(speed())],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            start_new_session=True,
        )
    threading.Thread(target=server.wait, daemon=True).start()
    assert server.stdin and server.stdout
    with server.stdin, server.stdout:
        server.stdin.write(f"{key}\n".encode())
        if not (url := server.stdout.readline().decode().strip()):
            raise UserError(_("The rehearsal's server did not start. See {path}").format(path=log_path))
        os.environ.update(
            PUPITRE_PROVIDER="anthropic",
            # Outside agents and workers would call their own models.
            PUPITRE_RUNTIME="builtin",
            PUPITRE_TEMPORAL="off",
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY=key,
            PUPITRE_NOTICE=_("Rehearsal: the model's replies are scripted"),
            # A rehearsal talks only to loopback, which no proxy can reach.
            NO_PROXY="*",
            no_proxy="*",
        )
        yield
