"""The user's own settings. A cloned repository is not trusted, so none of these can come from one."""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from kanban import files, toml_reader
from kanban.errors import Invalid, Problem, Refusal
from orchestrator.i18n import _
from orchestrator.mission.brief import Level

Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Models(Table, frozen=True):
    low: str = "claude-haiku-5-5"
    medium: str = "claude-sonnet-5-5"
    high: str = "claude-opus-5-5"
    extreme: str = "claude-fable-5-1"
    orchestrator: str | None = None

    def by_level(self) -> dict[Level, str]:
        return {"low": self.low, "medium": self.medium, "high": self.high, "extreme": self.extreme}


class Price(Table, frozen=True):
    """Dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float | None = None  # By default, a quarter more than input.
    long_prompt: int | None = None
    long_prompt_factor: float = 1


PRICES = {
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01, long_prompt=100_000, long_prompt_factor=5),
    "claude-sonnet-5-5": Price(2, 10, 0.10),
    "claude-opus-5-5": Price(4, 20, 0.20),
    "claude-fable-5-1": Price(10, 50, 0.25),
}


class SandboxSettings(Table, frozen=True):
    enabled: bool = True
    network: bool = True
    ask: bool = False
    wrapper: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()


class Grants(Table, frozen=True):
    """What the agents of one repository may have."""

    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    sockets: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()


class RuntimeSettings(Table, frozen=True):
    kind: Literal["acp", "command"] | None = None
    command: str | tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    models: dict[Level, str] = {}

    def __post_init__(self) -> None:
        self.arguments  # noqa: B018 - an unclosed quote is then reported with its place

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(shlex.split(self.command)) if isinstance(self.command, str) else self.command


class Config(Table, frozen=True):
    api_key: str | None = None
    base_url: str | None = None
    notice: str = ""
    models: Models = Models()
    prices: dict[str, Price] = {}
    retries: Annotated[int, Meta(ge=0, le=100)] = 6
    ready_seconds: Positive = 60
    stall_seconds: Positive = 300
    compact_tokens: Annotated[int, Meta(ge=1000)] = 150_000
    desktop_notifications: bool = True
    runtime: str = "builtin"
    orchestrator_runtime: str | None = None
    runtimes: dict[str, RuntimeSettings] = {}
    sandbox: SandboxSettings = SandboxSettings()
    repositories: dict[str, Grants] = {}

    @property
    def endpoint(self) -> str:
        return self.base_url or "https://api.anthropic.com"

    @property
    def shown_endpoint(self) -> str:
        """Without the password that a proxy's address may hold."""
        return re.sub("//[^/]*@", "//", self.endpoint)

    @property
    def key_from_environment(self) -> bool:
        return bool(os.environ.get("ANTHROPIC_API_KEY"))

    def grants(self, repository: Path) -> Grants:
        listed = (
            grants for path, grants in self.repositories.items() if Path(path).expanduser().resolve() == repository
        )
        return next(listed, Grants())

    def price(self, model: str) -> Price | None:
        return self.prices.get(model) or PRICES.get(model)


def config_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "pupitre" / "config.toml"


def load_config() -> Config:
    content = files.read_if_present(config_path()) or b""
    try:
        config = msgspec.convert(toml_reader.parse(content), Config, strict=False)
    except Invalid as fault:
        cause = re.sub(r' = ".*"', ' = "…"', str(fault))  # The line may hold a key.
        raise Refusal(str(Problem(str(config_path()), fault.line or 1, cause))) from None
    except msgspec.ValidationError as error:
        raise Refusal(_("{path}: {cause}. Correct or remove it.").format(path=config_path(), cause=error)) from None
    if os.environ.get("PUPITRE_SANDBOX", "").lower() in ("off", "0", "false", "no"):
        config = replace(config, sandbox=replace(config.sandbox, enabled=False))
    return replace(
        config,
        api_key=(os.environ.get("ANTHROPIC_API_KEY") or config.api_key or "").strip() or None,
        base_url=os.environ.get("ANTHROPIC_BASE_URL") or config.base_url,
        runtime=os.environ.get("PUPITRE_RUNTIME") or config.runtime,
        notice=os.environ.get("PUPITRE_NOTICE") or config.notice,
    )
