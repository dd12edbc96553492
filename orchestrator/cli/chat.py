import click

chat = click.Command("chat")
