"""Subcommands that only read the board."""

import click

from kanban.checks import check_board
from kanban.cli.context import Place, show, show_json, tell
from kanban.errors import Refusal
from kanban.i18n import _
from kanban.text import one_line


@click.command("list", help=_("List the cards, in board order."))
@click.option("--column", "-c", help=_("Only this column."))
@click.option("--label", "-l", "labels", multiple=True, help=_("Only cards with this label."))
@click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))
@click.pass_obj
def list_cards(place: Place, column: str | None, labels: list[str], as_json: bool) -> None:
    snapshot = place.store.snapshot()
    cards = snapshot.columns[snapshot.board.column(column).id] if column else snapshot.cards
    cards = [card for card in cards if not card.problem and set(labels) <= set(card.labels)]
    if as_json:
        show_json({"format": 1, "cards": [card.as_json() for card in cards], "problems": snapshot.problems})
        return
    for card in cards:
        show(f"{card.id}  {card.column}  {one_line(card.title)}")
    for problem in snapshot.problems:
        tell(str(problem))


@click.command("show", help=_("Show one card."))
@click.argument("typed", metavar="ID")
@click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))
@click.pass_obj
def show_card(place: Place, typed: str, as_json: bool) -> None:
    card = place.store.card(place.store.resolve(typed))
    if card.problem:
        raise Refusal(str(card.problem))
    if as_json:
        show_json(card.as_json())
    else:
        show("\n".join(f"{key}: {value}" for key, value in card.as_json().items()))


@click.command(help=_("Report every problem in the board's files, and exit 1 if there is one."))
@click.pass_obj
def check(place: Place) -> None:
    problems = check_board(place.store)
    for problem in problems:
        show(str(problem))
    if problems:
        raise click.exceptions.Exit(1)


COMMANDS = [list_cards, show_card, check]
