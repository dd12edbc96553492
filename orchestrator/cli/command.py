"""What the orchestrator's subcommands share."""

from typing import Any

import click

from kanban.cli.toolkit.context import agrees, interactive, tell
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.views.reasons import in_words

_DETACHED = "pupitre.detached"


class MissionCommand(click.Command):
    """Puts the core's refusals into words."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with in_words():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            if not ctx.meta.get(_DETACHED):
                raise
            tell("\n" + _("The mission goes on without this terminal. See: pupitre status"))
            raise click.exceptions.Exit(1) from None


def detached() -> None:
    """From here on the work is a runner's, so Ctrl+C only stops the watching."""
    click.get_current_context().meta[_DETACHED] = True


def require_yes(question: str, declined: str, command: str) -> None:
    """`command` is the one to name where there is no terminal, without its --yes."""
    if not interactive():
        raise UserError(_("With no terminal to ask in, confirm with: {command}").format(command=f"{command} --yes"))
    if not agrees(question):
        raise UserError(declined)
