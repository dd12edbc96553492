"""Run every check in order. A failure skips only the checks that depend on it."""

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from secrets import token_hex

from kanban.storage.public import NoBoard, find_root, open_board
from orchestrator.base.config import Config, config_path, load_config
from orchestrator.base.i18n import _, ngettext
from orchestrator.diagnosis.api import check_api
from orchestrator.diagnosis.findings import FAULTS, Finding, failure, skipped
from orchestrator.diagnosis.pool import check_pool
from orchestrator.diagnosis.runtimes import agent_runtimes, check_runtimes, check_without_key
from orchestrator.diagnosis.sandbox import check_sandbox
from orchestrator.diagnosis.trial import try_commands
from orchestrator.mission.brief import Brief
from orchestrator.planning import briefing
from orchestrator.planning.opening import require_room
from orchestrator.specialists.roster import find_specialists
from orchestrator.workspace.git.readiness import require_ready
from orchestrator.workspace.git.repository import Repository
from orchestrator.workspace.queries.repository_terms import repository_terms


def examine(start: Path, board: str | None, *, trial: bool, announce: Callable[[str], None]) -> Iterator[Finding]:
    root, name = find_root(start), f"doctor{token_hex(4)}"
    repository = yield from _git(root, name)
    config = yield from _config()
    brief = yield from _board(start, board, config or Config(), name)
    if config is None:
        yield from map(skipped, ("key", "endpoint", "model", "sandbox", "runtime"))
    else:
        yield from _api(config, brief, announce)
        yield check_sandbox(root, config, outside=agent_runtimes(config, brief) != {"builtin"})
        yield from check_runtimes(config, brief)
        yield from check_pool(config, brief, repository)
    if trial and repository and config and brief:
        yield from try_commands(repository, brief, announce)
    elif trial:
        yield Finding("check", "failed", _("Nothing was tried: that needs a repository, a board and valid settings."))


def _git(root: Path, name: str) -> Generator[Finding, None, Repository | None]:
    try:
        repository = Repository(root)
        require_ready(repository)
        terms = (f"{label}: {value}" for label, value in repository_terms(root))
        yield Finding("git", "ok", "\n".join([f"{repository.git('--version')}, {repository.top}", *terms]))
    except FAULTS as fault:
        yield from (failure("git", fault), skipped("worktrees"))
        return None
    try:
        require_room(repository, name, [])
    except FAULTS as fault:
        yield failure("worktrees", fault)
        return None
    yield Finding("worktrees", "ok", str(repository.worktrees_folder))
    return repository


def _config() -> Generator[Finding, None, Config | None]:
    try:
        config = load_config()
    except FAULTS as fault:
        yield failure("config", fault)
        return None
    path = config_path()
    yield Finding("config", "ok", str(path) if path.exists() else _("defaults: there is no {path}").format(path=path))
    return config


def _board(start: Path, board_name: str | None, config: Config, name: str) -> Generator[Finding, None, Brief | None]:
    """Check the board and its specialists with planning's own code, and return the brief that a mission would get."""
    try:
        store = open_board(start, board_name)
        board = store.board()
        briefing.board_settings(store, board, config)
        broken = sum(card.problem is not None for card in store.snapshot().cards)
    except NoBoard as absent:
        yield Finding("board", "warning", str(absent))
        return None
    except FAULTS as fault:
        yield from (failure("board", fault), skipped("specialists"))
        return None
    if broken:
        message = ngettext(
            "{count} broken card. See: pupitre check", "{count} broken cards. See: pupitre check", broken
        )
        yield Finding("board", "warning", message.format(count=broken))
    else:
        yield Finding("board", "ok", str(store.folder))
    try:
        settings = briefing.settings_of(store, board, config, {})
        brief = Brief(name, str(store.root), store.name, settings, **briefing.team_of(store, board, config))
    except FAULTS as fault:
        yield failure("specialists", fault)
        return None
    yield _specialists(brief)
    return brief


def _specialists(brief: Brief) -> Finding:
    used = {group.specialist: group for group in (brief.generalist, *brief.groups.values())}
    notes = [f"{name}: {note}" for name, group in used.items() for note in group.notes]
    remarks = dict.fromkeys([*map(str, find_specialists(Path(brief.root)).problems), *notes])
    return Finding("specialists", "warning" if remarks else "ok", "\n".join([", ".join(sorted(used)), *remarks]))


def _api(config: Config, brief: Brief | None, announce: Callable[[str], None]) -> list[Finding]:
    if config.has_credential:
        return check_api(config, _models(config, brief), announce)
    key = check_without_key(config, brief)
    return [key, skipped("endpoint"), skipped("model")] if key.status == "failed" else [key]


def _models(config: Config, brief: Brief | None) -> list[str]:
    named = [
        *config.models.by_level().values(),
        (brief.settings.orchestrator_model if brief else config.models.orchestrator),
    ]
    if brief and not brief.settings.router:
        groups = (brief.generalist, *brief.groups.values())
        named += [group.model for group in groups if brief.program(group.runtime).kind in ("builtin", "claude-code")]
    return list(dict.fromkeys(model for model in named if model is not None))
