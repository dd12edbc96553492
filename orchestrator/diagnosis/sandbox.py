"""Check which sandbox would confine the agents' commands."""

import shutil
from pathlib import Path

from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.diagnosis.findings import Finding
from orchestrator.planning.sandbox_choice import sandbox_for
from orchestrator.views.plan import sandbox_terms


def check_sandbox(root: Path, config: Config, *, outside: bool) -> Finding:
    sandbox = sandbox_for(root, config)
    if sandbox.wrapper and shutil.which(program := sandbox.wrapper[0]) is None:
        message = _("The wrapper {program} is not found. Install it, or correct [sandbox] in your settings.")
        return Finding("sandbox", "failed", message.format(program=program))
    (_label, limits), *others = sandbox_terms(sandbox, outside=outside)
    terms = [limits, *(f"{label}: {value}" for label, value in others)]
    return Finding("sandbox", "ok" if sandbox.bubblewrap else "warning", " · ".join(terms))
