"""`stats`."""

from collections.abc import Sequence
from math import log

import click
import msgspec

from kanban.cli.context import Place, examples, json_option, show, show_json
from kanban.text import one_line
from orchestrator.cli.command import MissionCommand
from orchestrator.display.forecast import basis, dollars, figure
from orchestrator.forecast.learning import Outcome, history, little_history
from orchestrator.forecast.summary import Summary, summaries, summary
from orchestrator.i18n import _
from orchestrator.mission.brief import Calibration
from orchestrator.runner.past import past_missions

_COLUMNS, _ROWS = 56, 14
_SIGNS = {"low": "l", "medium": "m", "high": "h", "extreme": "x", None: "o"}


@click.command(
    cls=MissionCommand,
    help=_("Plot planned against actual time, from this repository's past missions."),
    epilog=examples("stats", "stats --json"),
)
@json_option
@click.pass_obj
def stats(place: Place, as_json: bool) -> None:
    outcomes = history(past_missions(place.store.root))
    timed = [each for each in outcomes if each.minutes]
    counts = Calibration(tasks=len(timed), missions=len({each.mission for each in timed}))
    levels = summaries(sorted(outcomes, key=lambda each: list(_SIGNS).index(each.level)), lambda each: each.level)
    groups = summaries(outcomes, lambda each: each.group)
    if as_json:
        fields = ("mission", "task", "level", "group", "planned", "minutes", "cost", "first_try")
        show_json(
            {
                "format": 1,
                "missions": counts.missions,
                "little_history": little_history(counts),
                "all": msgspec.to_builtins(summary(outcomes)) if outcomes else None,
                "by_level": [{"level": name, **msgspec.to_builtins(each)} for name, each in levels.items()],
                "by_group": [{"group": name, **msgspec.to_builtins(each)} for name, each in groups.items()],
                "tasks": [{field: getattr(each, field) for field in fields} for each in outcomes],
            }
        )
    elif not outcomes:
        show(_("No task has ended in this repository yet. Rehearsals do not count."))
    else:
        rows = [
            (_("Level"), _("Tasks"), _("Planned"), _("Actual"), _("Ratio"), _("Cost"), _("First try")),
            *(_row(name or _("no level"), each) for name, each in levels.items()),
            (_("Group"), *[""] * 6),
            *(_row(name or _("generalist"), each) for name, each in groups.items()),
        ]
        note = _("Minutes, ratios and costs are medians for one task. Rehearsals do not count.")
        show("\n\n".join(filter(None, (basis(counts), _plot(timed), _table(rows), note))))


def _row(name: str, figures: Summary) -> tuple[str, ...]:
    return (
        f"  {one_line(name)}",
        str(figures.tasks),
        *("-" if each is None else figure(each) for each in (figures.planned_minutes, figures.actual_minutes)),
        "-" if figures.ratio is None else f"×{figure(figures.ratio)}",
        _("unknown") if figures.cost is None else dollars(figures.cost),
        _("{percent}%").format(percent=round(figures.first_try * 100)),
    )


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)


def _plot(timed: Sequence[Outcome]) -> str:
    """Both axes have one logarithmic scale, so that twice too long looks the same for any task."""
    points = [(each.planned, each.minutes, _SIGNS[each.level]) for each in timed if each.minutes]
    if not points:
        return ""
    least, most = min(min(point[:2]) for point in points) / 1.2, max(max(point[:2]) for point in points) * 1.2

    def place(minutes: float, cells: int) -> int:
        return round(log(minutes / least) / log(most / least) * (cells - 1))

    grid = [[" "] * _COLUMNS for _line in range(_ROWS)]
    for line in range(_ROWS):
        grid[line][round(line * (_COLUMNS - 1) / (_ROWS - 1))] = "·"
    for planned, actual, sign in points:
        cells, column = grid[place(actual, _ROWS)], place(planned, _COLUMNS)
        cells[column] = sign if cells[column] in (" ", "·", sign) else "*"
    ticks = {line: figure(least * (most / least) ** (line / (_ROWS - 1))) for line in (0, _ROWS // 2, _ROWS - 1)}
    margin = max(map(len, ticks.values()))
    lines = [f"{ticks.get(line, ''):>{margin}} │{''.join(cells)}".rstrip() for line, cells in enumerate(grid)]
    title = _("planned minutes").center(_COLUMNS - len(figure(least) + figure(most)))
    return "\n".join(
        [
            _("actual minutes (logarithmic scales; above the dots: longer than planned)"),
            *reversed(lines),
            f"{'':{margin}} └{'─' * _COLUMNS}",
            f"{'':{margin}}  {figure(least)}{title}{figure(most)}",
            _("l low  m medium  h high  x extreme  o no level  * several levels"),
        ]
    )
