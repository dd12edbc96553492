"""Which limits a mission's commands get, from the machine and the user's own settings."""

from pathlib import Path

from orchestrator.config import Config
from orchestrator.mission.brief import Reason, Sandbox
from orchestrator.workspace.repository import top_of
from orchestrator.workspace.sandbox import unavailable_because


def sandbox_for(root: Path, config: Config) -> Sandbox:
    chosen, grants = config.sandbox, config.grants(top_of(root) or root)
    why_not = _why_not(config)
    return Sandbox(
        bubblewrap=why_not is None,
        why_not=why_not,
        wrapper=chosen.wrapper if why_not else (),
        network=chosen.network or why_not is not None,
        ask=chosen.ask,
        files=grants.files,
        variables=tuple(name for name in grants.variables if name != "ANTHROPIC_API_KEY"),
        sockets=grants.sockets,
        readable=(*chosen.readable, *grants.readable),
    )


def _why_not(config: Config) -> Reason | None:
    if not config.sandbox.enabled:
        return Reason("sandbox_off")
    match unavailable_because():
        case None:
            return None
        case "bwrap":
            return Reason("sandbox_missing")
        case "darwin":
            return Reason("sandbox_macos")
        case error:
            return Reason("sandbox_broken", detail=error)
