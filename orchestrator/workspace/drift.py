"""How the user's checkout stands against a mission: whether it has moved on, and which cards it has yet to commit."""

from contextlib import suppress

from orchestrator.mission.brief import Reason, Refused
from orchestrator.mission.standing import standings
from orchestrator.mission.state import Mission
from orchestrator.workspace.landing import Landings
from orchestrator.workspace.workspace import readable, workspace_of


def conflict_ahead(mission: Mission) -> Reason | None:
    if mission.launch is None:
        return None
    repository, home = workspace_of(mission.brief).repository, mission.launch.user_branch
    theirs, ours = repository.tip(home) if home else None, repository.tip(mission.branch)
    if mission.discarded or not (home and theirs and ours) or repository.contains(ours, theirs):
        return None
    with suppress(Refused):
        if (files := repository.try_merge(theirs, ours)[1]) and not Landings(repository).find(theirs, [ours]):
            return Reason("would_conflict_home", tuple(map(readable, files)), home)
    return None


def uncommitted_cards(mission: Mission) -> list[str]:
    """From the repository's top: those of its cards that are modified, staged or untracked."""
    workspace = workspace_of(mission.brief)
    ours = {f"{card}.toml" for card in standings(mission)}
    entries = workspace.repository.paths(
        "status", "--porcelain", "--no-renames", "--untracked-files=all", "--", f":(literal){workspace.board_path}"
    )
    return sorted({entry[3:] for entry in entries if entry.rpartition("/")[2] in ours})
