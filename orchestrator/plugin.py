"""The orchestrator, as the board finds it through its entry point. Each face is imported only when it is used."""

from collections.abc import Sequence

import click

from kanban.plugins import BoardExtension, Host, Plugin


class OrchestratorPlugin(Plugin):
    def commands(self) -> Sequence[click.Command]:
        from orchestrator.cli import chat, demo, planning, reviewing, steering, verbs  # noqa: F401 - verbs register on import

        return [planning.plan, planning.launch, planning.status, chat.chat, verbs.mission, demo.demo]

    def extend(self, host: Host) -> BoardExtension:
        from orchestrator.tui.extension import MissionExtension

        return MissionExtension(host)
