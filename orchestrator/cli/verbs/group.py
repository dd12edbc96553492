"""The `pupitre mission` group, and what its verbs share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from kanban.cli.toolkit.context import examples
from kanban.cli.toolkit.sections import SectionedGroup
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, name_option
from orchestrator.service import finding


class _Verbs(SectionedGroup):
    command_class = MissionCommand

    def sections(self) -> dict[str, str]:
        return {
            _("The result"): "diff preview open revise feedback tick update revert discard clean",
            _("The whole mission"): "add add-tasks settings resume merge finish stop release",
            _("One task or agent"): "write approve deny reassign extend interrupt edit drop remote-control",
            _("To look"): "list plan log summary cost audit read-output team queue",
        }

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name.replace("_", "-"))  # The tool's own spelling works too.


@click.group(
    "mission",
    cls=_Verbs,
    help=_("Steer a mission by hand, with all the orchestrator's tools."),
    epilog=examples('mission write athena "Use the existing helper"', "mission reassign login --level high"),
)
@name_option
def mission_group(name: str | None) -> None:
    pass


def chosen_name(name: str | None) -> str | None:
    """`--name` may come before the verb or after it."""
    parent = click.get_current_context().parent
    return name or (parent.params.get("name") if parent else None)


def verb(name: str, summary: str, *shown: str) -> Callable[[Callable[..., None]], click.Command]:
    """Register a verb. Its function gets the mission's handle, then its own arguments."""

    def register(run: Callable[..., None]) -> click.Command:
        @wraps(run)
        def with_handle(name: str | None, **arguments: Any) -> None:
            store = click.get_current_context().obj.store
            run(finding.find(store, chosen_name(name), lambda mission: mission.live), **arguments)

        epilog = examples(*(f"mission {name} {each}".strip() for each in shown or [""]))
        return mission_group.command(name, help=summary, epilog=epilog)(name_option(with_handle))

    return register
