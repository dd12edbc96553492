"""Rule out many commits at once, before `Landings` searches for each. The number of git commands is fixed."""

from collections.abc import Collection, Iterable
from functools import cache

from orchestrator.workspace.git.repository import Repository

Graph = dict[str, list[str]]  # Each commit's parents, with children first.

_DEEPEST = 10_000  # Past this many commits since the oldest fork, reading them costs more than it saves.


def surely_unlanded(repository: Repository, head: str, commits: Collection[str]) -> set[str]:
    """A squash or a rebase touches every file of the work, or of later work on top of it. These have had none."""
    revisions = ("--branches=pupitre/*", "--remotes=*/pupitre/*", "--stdin", f"^{head}")
    outside = _graph(repository.git("rev-list", "--topo-order", "--parents", *revisions, stdin="\n".join(commits)))
    forks: dict[str, set[str]] = {}
    concerned: list[str] = []
    built_on = set(commits)
    for commit, parents in reversed(outside.items()):
        forks[commit] = set().union(*(forks.get(parent, {parent}) for parent in parents))
        if commit in built_on or not built_on.isdisjoint(forks.keys() & parents):
            built_on.add(commit)
            concerned.append(commit)
    if not (every_fork := {fork for commit in concerned for fork in forks[commit]}):
        return set()
    history, touched = _history(repository, head, every_fork)
    if len(history) == _DEEPEST:
        return set()
    under = cache(lambda fork: _ancestors(history, [fork]))
    since = cache(lambda fork: set().union(*(touched[each] for each in history.keys() - under(fork))))
    # Work that merged the user's branch has several forks. The one that holds the others is its merge base.
    plain = {commit: fork for commit in concerned for fork in forks[commit] if forks[commit] <= under(fork)}
    changed = _changed(repository, plain)
    suspects = (
        each for each in concerned if each not in plain or (changed[each] and changed[each] <= since(plain[each]))
    )
    return (outside.keys() & commits) - _ancestors(outside, suspects)


def _graph(listing: str) -> Graph:
    return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}


def _ancestors(graph: Graph, commits: Iterable[str]) -> set[str]:
    """With the commits themselves."""
    found, waiting = set(), list(commits)
    while waiting:
        if (commit := waiting.pop()) not in found:
            found.add(commit)
            waiting += graph.get(commit, ())
    return found


def _history(repository: Repository, head: str, forks: set[str]) -> tuple[Graph, dict[str, set[str]]]:
    """The commits of `head` since the oldest fork, and the paths that each changed."""
    oldest = repository.attempt("merge-base", "--octopus", *forks)[1]
    shown = ("--name-only", "--no-renames", "--no-show-signature", "-z", "--format=%x00/%H %P")
    span = (f"--max-count={_DEEPEST}", head, *([f"^{oldest}"] if oldest else []))
    history, touched = {}, {}
    # No path starts with a slash.
    for entry in repository.git("log", *shown, *span, "--").split("\0/")[1:]:
        heading, _, paths = entry.partition("\0")
        commit, *history[commit] = heading.split()
        touched[commit] = set(paths.removeprefix("\n").split("\0"))
    return history, touched


def _changed(repository: Repository, forks: dict[str, str]) -> dict[str, set[str]]:
    """The paths in which each commit differs from its fork."""
    pairs = "".join(f"{commit} {fork}\n" for commit, fork in forks.items())
    fields = iter(repository.git("diff-tree", "--stdin", "-r", "--raw", "--no-renames", "-z", stdin=pairs).split("\0"))
    changed: dict[str, set[str]] = {commit: set() for commit in forks}
    commit = ""
    for field in fields:
        if field.startswith(":"):
            changed[commit].add(next(fields))
        else:
            commit = field
    return changed
