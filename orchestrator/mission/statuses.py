"""Task statuses and the moves between them. The manual's diagram is drawn from this table."""

from collections.abc import Mapping
from typing import Literal

Status = Literal[
    "proposed", "queued", "running", "paused", "blocked", "failed", "review", "merged", "unchanged", "dropped"
]

TRANSITIONS: dict[Status, dict[Status, str]] = {
    "proposed": {"queued": "green light", "dropped": "dropped"},
    "queued": {"running": "an agent is free", "blocked": "a need failed", "dropped": "dropped"},
    "running": {
        "review": "done, with commits",
        "unchanged": "done, no commit",
        "paused": "interrupted",
        "blocked": "reports blocked",
        "failed": "reports failed",
        "queued": "reassigned",
        "dropped": "dropped",
    },
    "paused": {"running": "resumed", "queued": "reassigned", "dropped": "dropped"},
    "blocked": {"queued": "sent back", "review": "merge tried again", "dropped": "dropped"},
    "failed": {"queued": "sent back", "dropped": "dropped"},
    "review": {"merged": "merged", "blocked": "conflict, check or review", "queued": "sent back", "dropped": "dropped"},
    "unchanged": {"queued": "sent back"},
    "merged": {"dropped": "reverted"},
    "dropped": {},
}

# What a task's `needs` wait for.
ACCOMPLISHED: tuple[Status, ...] = ("merged", "unchanged")
SETTLED: tuple[Status, ...] = (*ACCOMPLISHED, "dropped")


def is_held(progress: Mapping[str, object]) -> bool:
    """Whether a card's `[progress]` says that a mission still has it."""
    return progress.get("status", "merged") not in SETTLED and not progress.get("ended")
