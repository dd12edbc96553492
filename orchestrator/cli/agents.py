import click

agents = click.Command("agents")
