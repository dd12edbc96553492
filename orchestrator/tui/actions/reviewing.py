"""What a reviewer does in a diff: comment on a line or a card, and tick off manual checks."""

import asyncio
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from kanban.model.errors import UserError
from kanban.tui.toolkit.dialogs import toast
from orchestrator.base.i18n import _
from orchestrator.mission.state import Task
from orchestrator.service import inspecting
from orchestrator.service.handle import reread
from orchestrator.service.result import results, reviewing
from orchestrator.tui.actions.dialogues import Steering
from orchestrator.views import progress
from orchestrator.views.diffs.patch import Line
from orchestrator.views.reasons import user_error


class Review(Steering):
    async def comment(self, tasks: list[Task], line: Line | None) -> None:
        """`tasks` are those whose work the diff shows."""
        subjects = await self._do(reviewing.subjects, tasks, line.path if line else None)
        index = (
            await self._choose(_("Which card?"), [(title, "") for title in subjects.values()])
            if len(subjects) > 1
            else 0
        )
        subject, title = list(subjects.items())[index]
        comment = await self._ask(_("Comment on {place}").format(place=line.place if line else title))
        await self._do(results.revise, subject, (line.quote if line else "") + comment)
        toast(self._app, _("Noted. The changes wait for your green light."))

    async def tick(self) -> None:
        if not (checks := dict(progress.manual_checks((await self._do(reread)).mission))):
            raise UserError(_("There is nothing to check by hand."))
        while True:
            entries = [(f"{'☑' if done else '□'} {text}", "") for text, done in checks.items()]
            text = list(checks)[await self._choose(_("To check by hand:"), entries)]
            await self._do(results.tick, check=text, done=not checks[text])
            checks[text] = not checks[text]

    async def copy_commands(self) -> None:
        """The screen wraps them, so they cannot be copied from it as they are."""
        found = await asyncio.to_thread(inspecting.ways_to_take, self._mission)
        ways = [(title, lines) for title, lines in found if lines]
        if not ways:
            warning = await asyncio.to_thread(inspecting.branch_warning, self._mission)
            raise user_error(warning) if warning else UserError(_("Your branch already has all of its work."))
        _title, lines = ways[await self._choose(_("Copy the commands"), [(title, "") for title, _lines in ways])]
        self._app.copy_to_clipboard("\n".join(lines))
        toast(self._app, _("Copied, if your terminal allows it. pupitre status prints them too."))

    async def discard(self) -> None:
        await self.confirm(progress.discard_question(self._mission), _("Discard"))
        await self._do(results.discard, reason=await self._ask(_("Why? It goes on the cards. (optional)"), str))

    async def open_shell(self, agent: str | None) -> None:
        with self._app.suspend():
            print(_("You are in a worktree of the mission. Commit what you want to keep, then type exit."))
            results.open_shell(self._handle, agent)

    async def clean(self) -> None:
        outcomes = await self._do(results.clean)
        lines = progress.cleaned({Path(path.name): reason for path, reason in outcomes.items()})
        message = "\n".join(lines) or _("There is no worktree to remove.")
        toast(self._app, message, "warning" if any(outcomes.values()) else "information")

    async def preview(self) -> None:
        """As a command of its own, since Ctrl+C must stop it and not the board."""
        brief = self._mission.brief
        place = ["-C", brief.root, "--board", brief.board]
        with self._app.suspend():
            interrupt = signal.signal(signal.SIGINT, lambda *_signal: None)
            try:
                if subprocess.run(
                    [sys.executable, "-P", "-m", "kanban", *place, "mission", "preview", "--name", brief.name]
                ).returncode:
                    with suppress(EOFError):  # Ctrl+D.
                        input(_("Press enter to go back."))
            finally:
                signal.signal(signal.SIGINT, interrupt)
