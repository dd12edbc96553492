"""What the green light says of runtimes: who runs on which, with what credential, and within what limits."""

import os
import shlex

from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.mission.brief import Program, Sandbox
from orchestrator.mission.rules.previews import runtimes_in_use
from orchestrator.mission.state import Mission

_CLAUDE_CODE_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def runtime_terms(mission: Mission, config: Config) -> list[tuple[str, str]]:
    brief = mission.brief
    if brief.settings.pool:
        return _beside_workers(mission, config)
    roles = {} if brief.offline else {brief.orchestrator.runtime or "builtin": [_("orchestrator")]}
    agents = runtimes_in_use(mission)
    for name, groups in agents.items():
        roles.setdefault(name, []).extend(group or _("generalist") for group in groups)
    if set(roles) <= {"builtin"} and not config.has_credential:
        return [(_("Credential"), _key(config))]
    if set(roles) <= {"builtin"}:
        return [(_("Credential"), _("every role uses {credential}").format(credential=_key(config)))]
    terms = []
    for name, who in roles.items():
        program = brief.program(name)
        terms.append((_("Runtime"), f"{', '.join(who)}: {name}"))
        terms += _details(program, config, brief.settings.sandbox if name in agents else None)
    warning = _("Outside runtimes keep the network, can read your home folder, and have any credentials you gave them.")
    return [*terms, (_("Note"), warning)]


def _beside_workers(mission: Mission, config: Config) -> list[tuple[str, str]]:
    """What a runtime's name runs, and with what credential, is each worker's own business."""
    brief = mission.brief
    terms = [
        (_("Runtime"), f"{', '.join(group or _('generalist') for group in groups)}: {name}")
        for name, groups in runtimes_in_use(mission).items()
        if name != "builtin"
    ]
    if brief.settings.review or not brief.offline:
        credential = _credential(brief.program(brief.orchestrator.runtime), config)
        terms.append((_("Credential"), _("on this machine, {credential}").format(credential=credential)))
    return terms


def _details(program: Program, config: Config, sandbox: Sandbox | None) -> list[tuple[str, str]]:
    """There is no `sandbox` for a runtime that only the orchestrator is on, since it runs no command."""
    details = {
        _("Credential"): _credential(program, config),
        _("Command"): shlex.join(program.command),
        _("Its state"): _state(program) if sandbox else "",
        _("Approval"): _approval_gap(program) if sandbox and sandbox.ask else "",
    }
    return [(f"  {label}", value) for label, value in details.items() if value]


def _state(program: Program) -> str:
    own = [_("its worktree's conversations, in Claude Code's own folder")] if program.kind == "claude-code" else []
    folders = ", ".join([*own, *program.writable])
    return folders and _("it may write in {folders}").format(folders=folders)


def _approval_gap(program: Program) -> str:
    match program.kind:
        case "acp":
            return _("only for the commands that it asks about")
        case "command":
            return _("NOT for the commands that this program runs")
    return ""


def _credential(program: Program, config: Config) -> str:
    if program.kind == "builtin":
        return _key(config)
    if program.kind == "claude-code":
        if cloud := next((name for name in _CLAUDE_CODE_CLOUDS if os.environ.get(name, "0") not in ("", "0")), None):
            return _("your cloud's, since {variable} is set").format(variable=cloud)
        if config.provider == "anthropic" and config.key:
            return _key(config)
        inherited = [name for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY") if os.environ.get(name)]
        return inherited[0] if inherited else _("Claude Code's own sign-in")
    if present := [name for name in config.secret_variables if os.environ.get(name)]:
        return _("its own, and any in your environment, including {names}").format(names=", ".join(present))
    return _("its own, and any in your environment")


def _key(config: Config) -> str:
    provider = config.served_by
    if not config.has_credential:
        return _("none yet: set {variable} before the launch").format(variable=provider.key_variable)
    if config.key:
        wording = (
            _("the key in {source}, at {endpoint}") if config.api_key else _("the token in {source}, at {endpoint}")
        )
        return wording.format(source=config.key_origin, endpoint=config.shown_endpoint)
    return _("your {cloud} credentials, at {endpoint}").format(cloud=provider.sign_in, endpoint=config.shown_endpoint)
