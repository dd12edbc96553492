"""What the orchestrator's subcommands share."""

from typing import Any

import click

from kanban.cli.toolkit.completion import completing
from kanban.cli.toolkit.context import agrees, interactive, tell
from kanban.model.cards import LEVELS
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.mission.brief import MAX_POOL_AGENTS
from orchestrator.service import finding
from orchestrator.views.reasons import in_words

_DETACHED = "pupitre.detached"

_mission_names = completing(lambda store: ((name, "") for name in finding.names(store)))
agent_names = completing(lambda store: ((name, "") for name in finding.peek(store).agents))
task_ids = completing(lambda store: ((t.id, t.spec.title) for t in finding.peek(store).tasks.values()))

name_argument = click.argument("name", metavar="[M]", required=False, shell_complete=_mission_names)
agent_argument = click.argument("agent", shell_complete=agent_names)
task_argument = click.argument("task", shell_complete=task_ids)

name_option = click.option(
    "--name", metavar="M", shell_complete=_mission_names, help=_("The mission, when several could be meant.")
)
level_option = click.option("--level", type=click.Choice(LEVELS, case_sensitive=False), help=_("Its level."))
agents_option = click.option(
    "--agents", metavar="N", type=click.IntRange(1, MAX_POOL_AGENTS), help=_("The most agents at work at once.")
)
yes_option = click.option("--yes", "-y", is_flag=True, help=_("Do not ask."))
wait_option = click.option(
    "--wait", is_flag=True, help=_("Follow the mission, and exit 0 only if every task is accomplished.")
)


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
