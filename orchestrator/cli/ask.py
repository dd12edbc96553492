import click

ask = click.Command("ask")
