"""Subcommands that change the board."""

import click

from kanban.cli.context import Place, show, tell
from kanban.i18n import _
from kanban.project import create_board, find_root, template_names


@click.command(help=_("Create a board, in boards/NAME."))
@click.argument("name", default="main")
@click.option("--template", type=click.Choice(template_names()), default="default", help=_("Its columns and groups."))
@click.pass_obj
def init(place: Place, name: str, template: str) -> None:
    store = create_board(find_root(place.start), name, template)
    tell(_('Created {path}. Open it with "pupitre", or add a card with "pupitre add TITLE".').format(path=store.folder))


@click.command(help=_("Add a card, and print its id."))
@click.argument("title")
@click.option("--column", "-c", default="", help=_("Its column; by default the first."))
@click.option("--description", "-d", default="", help=_("Its description, in Markdown."))
@click.option("--label", "-l", "labels", multiple=True, help=_("A label. Repeat for more."))
@click.option("--needs", "-n", metavar="ID", multiple=True, help=_("A card to finish first. Repeat for more."))
@click.pass_obj
def add(place: Place, title: str, column: str, description: str, labels: list[str], needs: list[str]) -> None:
    fields = {"title": title, "column": column, "description": description, "labels": [*labels], "needs": [*needs]}
    show(place.store.add(fields).id)


@click.command("set", help=_("Change fields of a card. An empty value removes the field."))
@click.argument("card", metavar="ID")
@click.argument("pairs", metavar="KEY=VALUE...", nargs=-1, required=True)
@click.pass_obj
def set_fields(place: Place, card: str, pairs: list[str]) -> None:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.UsageError(_('"{text}" has no "=". Write KEY=VALUE, such as priority=high.').format(text=bad[0]))
    place.store.update(place.store.resolve(card), dict(pair.split("=", 1) for pair in pairs))


@click.command(help=_("Move a card to the end of a column."))
@click.argument("card", metavar="ID")
@click.argument("column")
@click.pass_obj
def move(place: Place, card: str, column: str) -> None:
    place.store.move([place.store.resolve(card)], column)


COMMANDS = [init, add, set_fields, move]
