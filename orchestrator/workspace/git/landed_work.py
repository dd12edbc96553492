"""Find out whether a mission's commits have landed in a revision, by a plain merge, a squash or a rebase."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from kanban.model.cards import Card
from orchestrator.workspace.git.repository import COMMIT_ID, Repository
from orchestrator.workspace.git.unlanded_work import surely_unlanded

# The commit is an ancestor; a squash or a rebase holds its changes; or only a squash's message says so.
Evidence = Literal["ancestor", "content", "message"]

_WALKED = 100_000  # Commits of the revision that are listed at all.
_READ = 500  # Of those made since the work forked, how many of the oldest, and of the newest, are read.
_TIPS = 50  # Later states of the mission branch that may have carried a commit in.
_TRIED = 5  # Trial merges for each, as a squash and again as a rebase.
_FEW = 10  # Commits that are searched for one by one, at three git commands each, without ruling any out first.


class _Edit(NamedTuple):
    commit: str
    authored: str
    sizes: dict[str, str]  # By path, the lines added and removed.


def claimed_commit(card: Card) -> str | None:
    """The commit that the card says it was merged in, if it is a full id. Nothing else is safe to give to git."""
    value = card.progress.get("commit")
    return value if isinstance(value, str) and COMMIT_ID.fullmatch(value) else None


def names_card(message: str, card: Card) -> bool:
    lines = {line.strip() for line in message.split("\n")}
    return {f"Pupitre-Mission: {card.progress.get('mission')}", f"Pupitre-Card: {card.id}"} <= lines


def landing_ref(mission: str, tip: str, squash: str) -> str:
    """The ref that notes that Pupitre squashed or rebased the mission branch, as it was at `tip`, into this commit."""
    return f"refs/pupitre/{mission}/squashed/{tip}-{squash[:12]}"


def squashes(repository: Repository, revision: str, mission: str = "*") -> list[tuple[str, str]]:
    """The tip and the commit of each such squash that the revision holds."""
    listing = (f"--merged={revision}", "--format=%(refname:lstrip=-1) %(objectname)")
    lines = repository.git("for-each-ref", *listing, f"refs/pupitre/{mission}/squashed/*").splitlines()
    return [(line.partition("-")[0], line.split()[1]) for line in lines]


def _sizes(records: Iterable[str]) -> dict[str, str]:
    fields = (record.lstrip("\n").split("\t", 2) for record in records if "\t" in record)
    return {path: f"{added} {removed}" for added, removed, path in fields}


class Landings:
    """Searches a repository for landed work. Its caches are keyed by commit id, so it stays valid as branches move."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._edits: dict[str, _Edit] = {}
        self._holds = cache(self._merging_adds_nothing)

    def present(self, commits: Collection[str]) -> list[str]:
        found = self._list("--ignore-missing", "--no-walk", *commits) if commits else []
        return [commit for commit in found if commit in commits]

    def of_cards(self, revision: str, cards: Collection[Card]) -> dict[str, Evidence]:
        """The evidence for each card whose work has landed in the revision, by card id."""
        claims = [(card, commit) for card in cards if (commit := claimed_commit(card))]
        found = self.find(revision, {commit for _card, commit in claims})
        landed = {card.id: found[commit] for card, commit in claims if commit in found}
        if len(landed) < len(claims):
            parts = list(self._squash_messages(revision))
            for card, commit in claims:
                if any(about in (None, commit) and names_card(part, card) for about, part in parts):
                    landed.setdefault(card.id, "message")
        return landed

    def find(self, revision: str, commits: Collection[str]) -> dict[str, Evidence]:
        """The evidence for each of these full commit ids that has landed in the revision."""
        head, present = self._repository.commit(revision), self.present(commits)
        if head is None or not present:
            return {}
        outside = set(self._list(*present, f"^{head}"))
        found: dict[str, Evidence] = {commit: "ancestor" for commit in present if commit not in outside}
        since = cache(lambda base: self._edits_between(base, head))
        fork = cache(lambda tip: self._repository.attempt("merge-base", head, tip)[1])
        copied = cache(lambda tip: bool(fork(tip)) and self._copied(tip, fork(tip), since(fork(tip))))
        squashed = self._squashed_into(head) if outside else []
        carried = set(self._list(*squashed, f"^{head}") if squashed else ())
        # The revision can hold no copy of what is built on it. One command says so for a whole mission.
        ahead = set(self._list("--ancestry-path", *present, f"^{head}") if outside else ())
        absent = outside.intersection(present)
        sought = absent - carried - ahead
        if len(sought) > _FEW:
            sought -= surely_unlanded(self._repository, head, absent)
        # A later task may have rewritten a commit's lines before the squash.
        later = ("--ancestry-path", "--branches=pupitre/*", "--remotes=*/pupitre/*", *absent)
        for commit in filter(absent.__contains__, present):
            if commit in sought and commit not in carried and fork(commit):
                tips = [commit, *self._list(f"--max-count={_TIPS}", *later, f"^{commit}")]
                if tip := next(filter(copied, tips), None):
                    carried.update(self._list(tip, f"^{head}"))
            if commit in carried:
                found[commit] = "content"
        return found

    def _squashed_into(self, head: str) -> list[str]:
        """The tips that Pupitre itself squashed into `head`, or into one of those."""
        tips = [head]
        for tip in tips:
            tips += self.present({found for found, _squash in squashes(self._repository, tip)} - {*tips})
        return tips[1:]

    def _list(self, *arguments: str) -> list[str]:
        return self._repository.git("rev-list", *arguments, "--").split()

    def _edits_between(self, base: str, head: str) -> list[_Edit]:
        """The commits from `base` to `head` with the size of their changes, oldest first."""
        commits = self._list("--no-merges", "--reverse", f"--max-count={_WALKED}", head, f"^{base}")
        commits = list(dict.fromkeys(commits[:_READ] + commits[-_READ:]))
        if unread := [commit for commit in commits if commit not in self._edits]:
            shown = ("--no-walk", "--numstat", "--no-renames", "--no-show-signature", "-z", "--format=%x00/%H %at")
            # No path starts with a slash.
            for entry in self._repository.git("log", *shown, *unread, "--").split("\0/")[1:]:
                heading, *records = entry.split("\0")
                commit, authored = heading.split()
                self._edits[commit] = _Edit(commit, authored, _sizes(records))
        return [self._edits[commit] for commit in commits]

    def _copied(self, tip: str, base: str, edits: list[_Edit]) -> bool:
        """Whether one of `edits` holds the changes of `tip`. Each is tested as made, so later edits hide nothing."""
        sizes = _sizes(self._repository.paths("diff", "--numstat", "--no-renames", base, tip, "--"))
        untouched, suspects = set(sizes), []
        for edit in edits:
            untouched -= edit.sizes.keys()
            if not untouched and not sizes.keys().isdisjoint(edit.sizes):
                suspects.append(edit)
        if not suspects:
            return False
        # Only a trial merge decides. A squash tends to have the work's size, and a rebase keeps its dates.
        dates = self._list("--no-merges", "--no-commit-header", "--format=%at", tip, f"^{base}")
        rebased = [edit for edit in reversed(suspects) if edit.authored in dates]
        alike = sorted(suspects, key=lambda edit: -len(sizes.items() & edit.sizes.items()))
        return any(self._holds(edit.commit, tip) for edit in (*alike[:_TRIED], *rebased[:_TRIED], suspects[-1]))

    def _merging_adds_nothing(self, commit: str, tip: str) -> bool:
        tree, conflicts = self._repository.try_merge(commit, tip)
        return not conflicts and tree == self._repository.git("rev-parse", f"{commit}^{{tree}}")

    def _squash_messages(self, revision: str) -> Iterator[tuple[str | None, str]]:
        """The parts of the messages that name a card, each with its commit if `git merge --squash` wrote it."""
        if (head := self._repository.commit(revision)) is None:
            return
        oldest = self._list(f"--skip={_WALKED}", "--max-count=1", head)
        search = ("--no-merges", "--no-show-signature", "--fixed-strings", "--grep=Pupitre-Card: ", "--format=%B")
        for message in self._repository.paths("log", *search, head, *(f"^{commit}" for commit in oldest), "--"):
            opening, *parts = re.split(rf"^commit ({COMMIT_ID.pattern})\b", message, flags=re.MULTILINE)
            yield None, opening
            yield from zip(parts[::2], parts[1::2], strict=True)
