"""The user's changes that agents will not see, since a mission starts from a commit."""

from pathlib import Path

from orchestrator.mission.brief import Refused
from orchestrator.mission.state import Mission
from orchestrator.workspace.repository import Repository


def uncommitted_paths(mission: Mission) -> tuple[str, ...]:
    """Only while a plan awaits its green light. Boards do not count: agents are given their cards."""
    if mission.phase != "proposed":
        return ()
    try:
        repository = Repository(Path(mission.brief.root))
        return tuple(repository.uncommitted(f":(exclude,literal){repository.subfolder / 'boards'}", "normal"))
    except (Refused, OSError):  # The launch says what is wrong with the repository.
        return ()
