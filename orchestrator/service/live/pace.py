"""A busy mission changes faster than it can be drawn, and threads take turns with the one that answers keys."""

_SHARE = 0.05  # Of a core, for each job that follows a mission.
_LONGEST_REST_SECONDS = 0.5


def rest_after(seconds_of_work: float) -> float:
    """What changes meanwhile is taken in at once afterwards, so a rest loses nothing."""
    return min(_LONGEST_REST_SECONDS, seconds_of_work * (1 / _SHARE - 1))
