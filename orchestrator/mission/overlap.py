"""Whether two tasks are expected to change the same files."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

# It informs: unlike a message from a person, it does not hold back a report.
WARNING = "Overlap warning:"


@lru_cache(maxsize=65_536)
def shared_files(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """The paths or globs of `one` that may name a file of `other`."""
    return tuple(mine for mine in one if any(_may_meet(_plain(mine), _plain(theirs)) for theirs in other))


def _plain(pattern: str) -> str:
    return pattern.strip().removeprefix("./").rstrip("/").replace("**/", "*")


def _may_meet(one: str, other: str) -> bool:
    if not one or not other:
        return False
    if any(_covers(outer, inner) for outer, inner in ((one, other), (other, one))):
        return True
    parts, others = re.split("[*?]", one), re.split("[*?]", other)
    if len(parts) == 1 or len(others) == 1:
        return False
    starts = parts[0].startswith(others[0]) or others[0].startswith(parts[0])
    return starts and (parts[-1].endswith(others[-1]) or others[-1].endswith(parts[-1]))


def _covers(outer: str, inner: str) -> bool:
    # Brackets are common in real paths, such as app/[id]/page.tsx, and rare in globs.
    return inner.startswith(f"{outer}/") or fnmatchcase(inner, outer.replace("[", "[[]"))
