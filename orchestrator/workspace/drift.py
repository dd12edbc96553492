"""How the user's checkout stands against a mission: whether it has moved on, and which cards it has yet to commit."""

from contextlib import suppress

from orchestrator.mission.brief import Reason, Refused
from orchestrator.mission.standing import standings
from orchestrator.mission.state import Mission
from orchestrator.workspace.landing import Landings
from orchestrator.workspace.repository import readable
from orchestrator.workspace.workspace import workspace_of


def conflict_ahead(mission: Mission) -> Reason | None:
    home = mission.launch.user_branch if mission.launch and not mission.discarded else None
    if home is None:
        return None
    with suppress(Refused):  # A warning is not worth failing for.
        repository = workspace_of(mission.brief).repository
        theirs, ours = repository.tip(home), repository.tip(mission.branch)
        if theirs and ours and not repository.contains(ours, theirs):
            files = repository.try_merge(theirs, ours)[1]
            if files and not Landings(repository).find(theirs, [ours]):
                return Reason("would_conflict_home", tuple(map(readable, files)), home)
    return None


def uncommitted_cards(mission: Mission) -> list[str]:
    """From the repository's top: those of its cards that are modified, staged or untracked."""
    ours = {f"{card}.toml" for card in standings(mission)}
    with suppress(Refused):
        workspace = workspace_of(mission.brief)
        paths = workspace.repository.uncommitted(f":(literal){workspace.board_path}", "all")
        return sorted({path for path in paths if path.rpartition("/")[2] in ours})
    return []
