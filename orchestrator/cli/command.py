"""What the orchestrator's subcommands share."""

from typing import Any

import click

from kanban.cli.completion import completing
from orchestrator.mission.brief import Refused
from orchestrator.reasons import refusal
from orchestrator.runner.folder import mission_folders

mission_names = completing(lambda store: ((folder.name, "") for folder in mission_folders(store.root)))


class MissionCommand(click.Command):
    """Puts the core's refusals into words."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refused as refused:
            raise refusal(refused.reason) from None
