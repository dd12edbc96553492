"""What the user does by mistake while no runner is at work: before the green light, or once the mission is over."""

import re

from tests.campaign.guarantees import BRANCH, require


def plan_mistyped(trial):
    """A card gets a typo after the plan. The user tries the green light, plans again, and only then repairs it."""
    path = trial.place.cards / f"{list(trial.scenario.tasks)[-1]}.toml"  # No other card needs the last.
    content = path.read_text()
    path.write_text(f'typo = "\n{content}')
    launched = trial.pupitre("launch", "--yes")
    require("a broken card is named", (launched is not None or path.name not in trial.errors) and trial.errors)
    said = f"{trial.plan()}{trial.errors}{trial.pupitre('status', '--json')}"
    require("a broken card is named", path.name not in said and said)
    path.write_text(content)
    require("a repaired card is planned", trial.plan() is None and trial.errors)
    return True


def branch_deleted(trial):
    """The user is told, and does as advised."""
    place = trial.place
    tip = place.git("rev-parse", "--verify", "--quiet", BRANCH, check=False)
    if tip is None or not place.git("log", "--format=%h", "--grep=^Pupitre-Card:", BRANCH):
        return False
    if "stale lock" in trial.outcome.injected:  # It may be in the user's way too, and git would name it.
        (place.shop / ".git/packed-refs.lock").unlink(missing_ok=True)
    place.git("update-ref", "-d", BRANCH)
    diff = trial.pupitre("mission", "diff")
    advice = re.search(r"is gone\. To restore it: git (.*)", trial.errors)
    require("a deleted branch is told", not (advice and diff) and f"{diff}{trial.errors}")
    place.git(*advice[1].split())
    require("a deleted branch is restored", place.git("rev-parse", BRANCH) != tip and advice[0])
    return True


def cleaned(trial):
    """Before anything has landed. The checker then looks for each file and commit."""
    said = trial.pupitre("mission", "clean")
    require("recovery", said is None and trial.errors)
    return "Removed" in said


BEFORE = {"plan mistyped": plan_mistyped}
AFTER = {"branch deleted": branch_deleted, "cleaned": cleaned}
