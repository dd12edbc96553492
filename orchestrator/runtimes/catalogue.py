"""The runtimes that a name can mean, and what each needs installed. Importing this loads none of them."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from kanban.model.errors import UserError, did_you_mean
from orchestrator.base.config import Config, config_path
from orchestrator.base.i18n import _
from orchestrator.mission.brief import Program
from orchestrator.runtimes.extras import has_extra, install_command
from orchestrator.runtimes.presets import INSTALL, PRESETS
from orchestrator.runtimes.protocol import Runtime


def known_programs(config: Config) -> dict[str, Program]:
    programs = dict(PRESETS)
    for written, own in config.runtimes.items():
        name = written.casefold()
        preset = programs.get(name, Program("acp" if name == "acp" else "command"))
        programs[name] = replace(
            preset,
            kind=own.kind or preset.kind,
            command=own.arguments or preset.command,
            writable=(*preset.writable, *own.writable),
            models=own.models,
        )
    return programs


def program_named(name: str, config: Config) -> Program:
    programs = known_programs(config)
    if name not in programs:
        message = _('No runtime "{name}".').format(name=name)
        advice = " " + _("Define it under [runtimes.{name}] in {path}.").format(name=name, path=config_path())
        raise UserError(message + (did_you_mean(name, programs) or advice))
    return programs[name]


def lacking(name: str, program: Program) -> str | None:
    """A message that says what this runtime lacks and how to install it, or None if it can run."""
    if not has_extra(program.kind):
        message = _('The runtime "{name}" needs the extra "{extra}". From Pupitre\'s clone, run: {command}')
        return message.format(name=name, extra=program.kind, command=install_command(program.kind))
    if program.kind in ("acp", "command") and not program.command:
        return _("Give a command under [runtimes.{name}] in {path}.").format(name=name, path=config_path())
    if partial := [each for each in program.writable if not _is_whole(each)]:
        message = _("Give the whole path of {folder}, under [runtimes.{name}] in {path}.")
        return message.format(folder=partial[0] or '""', name=name, path=config_path())
    return _lacking_program(name, program.command[0]) if program.command else None


def _is_whole(path: str) -> bool:
    return Path(path).expanduser().is_absolute()


def _lacking_program(name: str, executable: str) -> str | None:
    if "/" in executable and not _is_whole(executable):
        message = _("Give the whole path of {program} in {path}: a relative one would be the repository's to choose.")
        return message.format(program=executable, path=config_path())
    if shutil.which(Path(executable).expanduser()):
        return None
    message = _('The runtime "{name}" needs the program {program}.').format(name=name, program=executable)
    if install := INSTALL.get(executable):
        return f"{message} " + _("Install it with: {command}").format(command=install)
    return f"{message} " + _("Install it, or correct its command in {path}.").format(path=config_path())


def open_runtime(program: Program, config: Config) -> Runtime:
    """Import and build the program's runtime. This may take seconds."""
    match program.kind:
        case "claude-code":
            from orchestrator.runtimes.claude_code import ClaudeCode

            return ClaudeCode(program, config)
        case "acp":
            from orchestrator.runtimes.acp import Acp

            return Acp(program, config)
        case "command":
            from orchestrator.runtimes.command import Command

            return Command(program, config)
    from orchestrator.runtimes.builtin.loop import Builtin

    return Builtin(config)


def import_runtime(program: Program, config: Config) -> None:
    """Load all that the program's runtime will need. It starts nothing, and calls no service."""
    open_runtime(program, config)
    if program.kind == "builtin":
        from orchestrator.runtimes.builtin.clients import open_api

        open_api(config)  # The SDK imports more as it builds its first client.
