"""Which of the cards' commits have reached the user's branch."""

import re
from collections.abc import Iterable
from pathlib import Path

from orchestrator.mission.brief import Refused
from orchestrator.workspace.repository import Repository

_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class Landing:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._asked: tuple[str, set[str]] | None = None
        self._landed: frozenset[str] = frozenset()

    def among(self, recorded: Iterable[object]) -> frozenset[str]:
        """Those that are in HEAD. They come from cards, so they may be anything."""
        commits = {value for value in recorded if isinstance(value, str) and _COMMIT.fullmatch(value)}
        if not commits:
            return frozenset()
        try:
            repository = Repository(self._root)
            head = repository.git("rev-parse", "HEAD")
            if (head, commits) != self._asked:
                present = repository.git("rev-list", "--ignore-missing", "--no-walk", *commits, "--").split()
                outside = repository.git("rev-list", *present, f"^{head}", "--").split()
                self._asked, self._landed = (head, commits), frozenset(present) - set(outside)
        except Refused:
            return frozenset()
        return self._landed
