"""What the orchestrator's subcommands share."""

from typing import Any

import click

from orchestrator.i18n import _
from orchestrator.mission.brief import Refused
from orchestrator.reasons import refusal

json_option = click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))


class MissionCommand(click.Command):
    """Puts the core's refusals into words."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refused as refused:
            raise refusal(refused.reason) from None
