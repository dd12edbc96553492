"""The outcome of one check."""

from typing import Literal

from msgspec import Struct

from kanban.errors import Refusal, describe_os_error
from orchestrator.i18n import _
from orchestrator.mission.brief import Refused
from orchestrator.reasons import explain

FAULTS = (Refusal, Refused, OSError)


class Finding(Struct, frozen=True):
    name: str  # Never translated.
    status: Literal["ok", "warning", "failed", "skipped"]
    message: str  # For a failure or a warning: the cause, then the way out.


def failure(name: str, fault: Refusal | Refused | OSError) -> Finding:
    if isinstance(fault, Refused):
        return Finding(name, "failed", explain(fault.reason))
    return Finding(name, "failed", describe_os_error(fault) if isinstance(fault, OSError) else str(fault))


def skipped(name: str) -> Finding:
    return Finding(name, "skipped", _("Not checked: it depends on what failed."))
