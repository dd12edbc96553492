"""The runtimes that a name can mean, and what each needs installed. Importing this loads none of them."""

import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from kanban.errors import Refusal, did_you_mean
from orchestrator.config import Config, config_path
from orchestrator.i18n import _
from orchestrator.mission.brief import Program
from orchestrator.runtimes.presets import INSTALL, PRESETS
from orchestrator.runtimes.protocol import Runtime

# By kind: its extra, and the modules that the extra brings.
_EXTRAS = {"claude-code": ("claude_agent_sdk", "mcp"), "acp": ("acp", "mcp")}


def known_programs(config: Config) -> dict[str, Program]:
    programs = dict(PRESETS)
    for name, own in config.runtimes.items():
        preset = programs.get(name.casefold(), Program("acp" if name == "acp" else "command"))
        programs[name.casefold()] = replace(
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
        raise Refusal(message + (did_you_mean(name, programs) or advice))
    return programs[name]


def lacking(name: str, program: Program) -> str | None:
    """What is missing for it to run, with the command that installs it."""
    if not all(map(find_spec, _EXTRAS.get(program.kind, ()))):
        message = _('The runtime "{name}" needs the extra "{extra}". From Pupitre\'s clone, run: {command}')
        return message.format(name=name, extra=program.kind, command=install_command(program.kind))
    if program.kind in ("acp", "command") and not program.command:
        return _("Give a command under [runtimes.{name}] in {path}.").format(name=name, path=config_path())
    if program.command and "/" in program.command[0] and not program.command[0].startswith(("/", "~")):
        message = _("Give the whole path of {program} in {path}: a relative one would be the repository's to choose.")
        return message.format(program=program.command[0], path=config_path())
    if program.command and not shutil.which(Path(program.command[0]).expanduser()):
        message = _('The runtime "{name}" needs the program {program}.').format(name=name, program=program.command[0])
        if install := INSTALL.get(program.command[0]):
            return f"{message} " + _("Install it with: {command}").format(command=install)
        return f"{message} " + _("Install it, or correct its command in {path}.").format(path=config_path())
    return None


def install_command(extra: str) -> str:
    """With the tool that installed Pupitre, and the extras that it has already."""
    extras = [each for each, modules in _EXTRAS.items() if each == extra or all(map(find_spec, modules))]
    wanted = shlex.quote(f".[{','.join(extras)}]" if extra in _EXTRAS else f".[{','.join([*extras, extra])}]")
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"uv tool install --force {wanted}"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"pipx install --force {wanted}"
    return f"{shlex.quote(sys.executable)} -m pip install {wanted}"


def open_runtime(program: Program, config: Config) -> Runtime:
    """It may take seconds to import."""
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
    from orchestrator.runtimes.builtin import Builtin

    return Builtin(config)
