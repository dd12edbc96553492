"""Ranks are strings with room between them, so that a move writes one file."""

from random import randint

LETTERS = "abcdefghijklmnopqrstuvwxyz"
_WIDTH = 5
_SPAN = len(LETTERS) ** _WIDTH
_WEIGHTS = [len(LETTERS) ** place for place in reversed(range(_WIDTH))]
_AS_DIGITS = str.maketrans(LETTERS, "0123456789abcdefghijklmnop")
_MAX_STEP = 100
_ROUND = 4 * len(LETTERS) ** 2


def between(low: str | None, high: str | None) -> str | None:
    """A rank above `low` and below `high`, where None is the column's edge. None if they leave no room."""
    if low is None and high is None:
        return "m"
    for way in (_stepped, _halfway):
        candidate = way(low, high)
        if candidate and (low is None or low < candidate) and (high is None or candidate < high):
            return candidate
    return None


def following(low: str | None, *, apart: bool = False) -> str:
    """A rank at a column's end, with no chance in it: two branches that import one file must write the same.

    `apart` skips to a round rank, which stays the same if one of the branches has added a few cards.
    """
    step = _ROUND if apart else len(LETTERS)
    number = _number(low or "m")
    rank = None if number is None else _spelled((number // step + 1) * step)
    return rank or _halfway(low, None) or ""


def _stepped(low: str | None, high: str | None) -> str | None:
    """A rank at a column's edge, a small random step away: ranks stay short, and two branches rarely collide."""
    if (low is not None and high is not None) or (number := _number(low or high or "")) is None:
        return None
    return _spelled(number + randint(1, _MAX_STEP) * (1 if high is None else -1))


def _number(rank: str) -> int | None:
    letters = rank[:_WIDTH].ljust(_WIDTH, "a")
    return None if letters.strip(LETTERS) else int(letters.translate(_AS_DIGITS), len(LETTERS))


def _spelled(number: int) -> str | None:
    if not 0 < number < _SPAN:
        return None
    return "".join([LETTERS[number // weight % len(LETTERS)] for weight in _WEIGHTS]).rstrip("a")


def _halfway(low: str | None, high: str | None) -> str | None:
    low = low or ""
    # No rank of ours ends in "a", since no letter would fit between "m" and "ma".
    for place in range(len(low) + len(high or "") + 1):
        prefix = low[:place].ljust(place, "a")
        fitting = [
            rank for rank in (prefix + letter for letter in LETTERS[1:]) if low < rank and (high is None or rank < high)
        ]
        if fitting:
            return fitting[len(fitting) // 2]
    return None


def place(ranks: list[str], index: int) -> tuple[str, list[str]]:
    """The rank of a card put at `index`, and new ranks for the cards after it when a tie leaves no room."""
    low = ranks[index - 1] if index else None
    end = index
    while True:
        high = ranks[end] if end < len(ranks) else None
        if fresh := _spread(low, high, end - index + 1):
            return fresh[0], fresh[1:]
        end += 1


def _spread(low: str | None, high: str | None, count: int) -> list[str] | None:
    if not count:
        return []
    if (middle := between(low, high)) is None:
        return None
    before = _spread(low, middle, count // 2)
    after = _spread(middle, high, count - count // 2 - 1)
    return None if before is None or after is None else [*before, middle, *after]
