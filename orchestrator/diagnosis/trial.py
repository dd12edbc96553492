"""Run the board's `setup` and `check` as a merge would, in a worktree that does not outlive the call."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import takewhile

from msgspec.structs import replace
from platformdirs import user_cache_path

from kanban.cli.toolkit.printing import as_table
from orchestrator.base.i18n import _
from orchestrator.diagnosis.findings import FAULTS, Finding, failure, skipped
from orchestrator.mission.brief import Brief
from orchestrator.mission.reasons import Code
from orchestrator.views.plan import sandbox_terms
from orchestrator.workspace.git.repository import Repository
from orchestrator.workspace.process.folders import remove_folders
from orchestrator.workspace.worktrees.workspace import COMMAND_SECONDS, Workspace
from orchestrator.workspace.worktrees.worktree import Worktree, tail


def try_commands(repository: Repository, brief: Brief, announce: Callable[[str], None]) -> list[Finding]:
    settings, sandbox = brief.settings, brief.settings.sandbox
    commands = {name: line for name, line in (("setup", settings.setup), ("check", settings.check)) if line}
    untested = _("None, so merges are not tested. Set check under [mission] in board.toml.")
    warnings = [] if settings.check else [Finding("check", "warning", untested)]
    if not commands:
        return warnings
    # The commands come from the repository, which is not trusted.
    if sandbox.why_not and sandbox.why_not.code != Code.SANDBOX_OFF and not (sandbox.wrapper or sandbox.landlock):
        refused = _("There is no sandbox. To run `{command}` with your own rights, set PUPITRE_SANDBOX=off.")
        return [*(Finding(name, "failed", refused.format(command=line)) for name, line in commands.items()), *warnings]
    terms = [*commands.items(), *sandbox_terms(replace(sandbox, ask=False))]
    announce(_("Running in a throwaway worktree of your last commit:") + "\n" + as_table(terms))
    try:
        with _throwaway(Workspace(repository, brief)) as worktree:
            return [*asyncio.run(_run(worktree, commands)), *warnings]
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    except FAULTS as fault:
        return [failure("worktrees", fault)]


async def _run(worktree: Worktree, commands: dict[str, str]) -> list[Finding]:
    task = asyncio.current_task()
    assert task is not None
    for ending in (signal.SIGTERM, signal.SIGHUP):  # Like Ctrl+C, these must go through the clean-up.
        asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    await worktree.ensure("HEAD")
    findings: list[Finding] = []
    for name, line in commands.items():
        if findings and findings[-1].status == "failed":
            findings.append(skipped(name))
            continue
        with worktree.for_setup() if name == "setup" else nullcontext(worktree) as place:
            finished = await place.board_command(line, COMMAND_SECONDS)
        if finished.status == 0:
            findings.append(Finding(name, "ok", line))
        else:
            message = _(
                "`{command}` failed. Commit what it lacks, correct it in board.toml, "
                "or give it files and variables under [repositories] in your settings."
            )
            findings.append(Finding(name, "failed", f"{message.format(command=line)}\n{tail(finished)}"))
    return findings


@contextmanager
def _throwaway(workspace: Workspace) -> Iterator[Worktree]:
    trial = workspace.trial
    trial.path = trial.path.with_suffix(f".{workspace.brief.name}")
    own = [trial.path, trial.store, trial.annex]
    bases = [workspace.repository.common_dir, trial.path.parent, user_cache_path()]
    kept = {folder for base in bases for folder in (base, *base.parents) if folder.exists()}
    try:
        yield trial
    finally:
        try:
            if trial.path in workspace.repository.checkouts():
                # First, since git would refuse a worktree whose .git file a command has replaced.
                remove_folders(trial.path)
                workspace.repository.git("worktree", "remove", "--force", str(trial.path))
        finally:
            for path in own:
                remove_folders(path)
                with suppress(OSError):  # It stops at the first folder that holds something else.
                    for folder in takewhile(lambda parent: parent not in kept, path.parents):
                        folder.rmdir()
