"""Which runtime each role gets. A repository may name one, but only the user's settings say what a name runs."""

from kanban.model.errors import UserError
from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.mission.brief import READ_ONLY_KINDS
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.mission.rules.previews import runtimes_in_use
from orchestrator.mission.state import Mission
from orchestrator.runtimes.catalogue import lacking, program_named


def orchestrator_runtime(asked: str | None, config: Config) -> str:
    """Only a runtime whose tools can be restricted may be the orchestrator."""
    chosen = (config.orchestrator_runtime or asked or "").casefold()
    if chosen and program_named(chosen, config).kind not in READ_ONLY_KINDS:
        message = _(
            '"{name}" cannot be the orchestrator, since it cannot be kept from writing. Use builtin or claude-code.'
        )
        raise UserError(message.format(name=chosen))
    default = config.runtime.casefold()
    return chosen or (default if program_named(default, config).kind in READ_ONLY_KINDS else "builtin")


def require_installed(mission: Mission) -> None:
    for name in run_here(mission):
        if missing := lacking(name, mission.brief.program(name)):
            raise UserError(missing)


def require_key(mission: Mission, config: Config) -> None:
    """Outside runtimes bring their own credentials."""
    names = run_here(mission)
    if not config.has_credential and any(mission.brief.program(name).kind == "builtin" for name in names):
        raise Rejected(Code.NO_KEY)


def run_here(mission: Mission) -> list[str]:
    """The reviewer runs on the orchestrator's runtime. Workers answer for their own."""
    brief, names = mission.brief, () if mission.settings.pool else runtimes_in_use(mission)
    return [*([brief.orchestrator.runtime or "builtin"] if brief.settings.review or not brief.offline else []), *names]
