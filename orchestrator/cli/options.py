"""The options and arguments that several commands take."""

import click

from kanban.cli.toolkit.completion import completing
from kanban.model.cards import LEVELS
from orchestrator.base.i18n import _
from orchestrator.mission.brief import MAX_POOL_AGENTS
from orchestrator.service import finding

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
