"""Every benchmark, as one table and one chart. docs/benchmarks.md has the method."""

import os
import platform
import subprocess
from pathlib import Path

import click

from tests.benchmarks import (
    board,
    footprint,
    forecast,
    importing,
    inspection,
    missions,
    packages,
    pool,
    scale,
    syncing,
    tools,
    triage,
    web,
)
from tests.benchmarks.chart import chart
from tests.benchmarks.figures import table, with_block, with_usual_figures

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/benchmarks.md"


PARTS = {
    "board": board.measure,
    "triage": lambda sizes: triage.measure(max(sizes)),
    "footprint": lambda _sizes: footprint.measure(),
    "missions": lambda _sizes: missions.measure(),
    "cleaning": lambda _sizes: missions.measure_cleaning(),
    "inspection": lambda _sizes: inspection.measure(),
    "forecast": lambda _sizes: forecast.measure(),
    "import": lambda sizes: importing.measure(max(sizes)),
    "sync": lambda sizes: syncing.measure(max(sizes)),
    "packages": lambda _sizes: packages.measure(),
    "train": lambda _sizes: pool.measure_train(),
    "pool": lambda _sizes: pool.measure(),
    "web": lambda sizes: web.measure([size for size in sizes if size >= 1000] or sizes),
    "scale": lambda sizes: scale.measure(max(sizes)),
}
# Each of these runs only when it is named, and has its own table in the manual.
APART = ("triage", "web", "train", "pool", "scale", "packages")
USUAL = [part for part in PARTS if part not in APART]


def conditions(peers):
    git = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.split()[2]
    programs = [f"Python {platform.python_version()}", f"git {git}", *(f"{p.name} {p.version()}" for p in peers)]
    return f"Measured on {os.cpu_count()} cores, {platform.system()} {platform.machine()}, with {', '.join(programs)}."


@click.command(help="Run the benchmarks, or only the parts named. They take about 9 minutes, and want a quiet machine.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--cards", "sizes", multiple=True, type=click.IntRange(50), help="A board's size. Repeat for more.")
@click.option("--write", is_flag=True, help="Put the table and the chart in docs/. The chart goes to dist/ otherwise.")
def main(parts, sizes, write):
    if write and (sizes or parts not in ((), *((part,) for part in APART))):
        raise click.UsageError(f"--write replaces a whole table: name no size, and no part but {', '.join(APART)}.")
    with_peers = not parts or {"board", "footprint"} & set(parts)
    wanted = tools.PEERS if with_peers else [tools.Backlog] * ("web" in parts)
    peers = [kind for kind in tools.installed() if kind in wanted]
    missing = [kind for kind in wanted if kind not in peers]
    for kind in missing:
        click.echo(f"{kind.name} is left out: no `{kind.program}` on PATH. Install it with: {kind.install}", err=True)
    if write and missing:
        raise click.ClickException("The manual's table needs every peer.")

    figures = []
    for part in dict.fromkeys(parts or USUAL):
        click.echo(f"Measuring: {part}", err=True)
        figures += PARTS[part](sorted(set(sizes)) or board.SIZES)
    click.echo(f"{conditions(peers)}\n\n{table(figures)}")

    if any(figure.charted for figure in figures):
        drawing = ROOT / ("docs" if write else "dist") / "benchmarks.svg"
        drawing.parent.mkdir(exist_ok=True)
        drawing.write_text(chart(figures))
        click.echo(f"The chart is in {drawing}", err=True)
    if write and parts:
        PAGE.write_text(with_block(PAGE.read_text(), parts[0], table(figures)))
    elif write:
        PAGE.write_text(with_usual_figures(PAGE.read_text(), figures, conditions(peers)))


main(prog_name="./dev bench")
