"""What a tool is, and what it is given."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, get_args

import msgspec

from kanban.model import limits
from kanban.model.toml_reader import too_deep
from orchestrator.base.i18n import _
from orchestrator.base.images import Image
from orchestrator.mission.brief import MAX_TASKS, Level
from orchestrator.mission.commands import Command
from orchestrator.mission.events import Fact
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.mission.state import Actor, Mission, Task, TaskSpec
from orchestrator.workspace.worktrees.worktree import Worktree

_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_CHARACTERS = 2000
_PAGE_CHARACTERS = 45_000  # Claude Code replaces a result of over 50,000 by the path of a file.

# What a tool gave, and whether that is an error.
Result = tuple[str | Image, bool]
Call = Callable[[str, Any], Awaitable[Result]]  # From a tool's name and its input.


class ToolError(Exception):
    """Goes back to the model, which can put it right."""


def no_such_tool(name: str, offered: Iterable[str]) -> tuple[str, bool]:
    return f"You have no tool {name}. Yours are: {', '.join(offered) or 'none'}.", True


def page(lines: Iterable[str]) -> list[str]:
    """The first lines, as many as fit in one result. A long one is cut."""
    shown, size = [], 0
    for line in lines:
        shown.append(line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]} [line cut]")
        if (size := size + len(shown[-1]) + 1) > _PAGE_CHARACTERS:
            break
    return shown


class Folder(Protocol):
    def conversation(self, task: Task | None) -> Path: ...


class StateOwner(Protocol):
    """The runner, as tools see it."""

    @property
    def folder(self) -> Folder: ...

    @property
    def mission(self) -> Mission: ...

    def dispatch(self, command: Command | Fact, by: Actor = "runner") -> None: ...

    async def until(self, condition: Callable[[Mission], bool]) -> None: ...

    def output_of(self, task: Task, lines: int) -> str: ...


@dataclass(frozen=True)
class Caller:
    state: StateOwner
    actor: Actor
    folder: Path  # What its file tools can reach.
    task: str = ""
    worktree: Worktree | None = None  # Only an agent has one, and no tool writes without it.
    skills: tuple[str, ...] = ()  # The folders of skills, and the board's, whose files it may read.
    background: set[asyncio.Task[None]] = field(default_factory=set)  # Its commands that run in the background.
    told_uncommitted: list[str] = field(default_factory=list)  # The files for which its report was refused.
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)  # Held while one of its commands awaits approval.


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input: type[msgspec.Struct]
    run: Callable[[Caller, Any], Awaitable[Any]]
    closes: bool = False  # Once it succeeds, its caller's work is over.
    needs_levels: bool = False  # The tasks that it takes must each have a level, as when the model router is on.

    @cached_property
    def definition(self) -> dict[str, Any]:
        (schema,), parts = msgspec.json.schema_components([self.input], ref_template="{name}")
        schema = _inlined(schema, parts)
        if tag := self.input.__struct_config__.tag_field:  # The tool's name stands for it.
            del schema["properties"][tag]
            schema["required"].remove(tag)
        if self.needs_levels:
            task = schema["properties"]["tasks"]["items"]
            task["required"].append("level")
            task["properties"]["level"] = {
                "description": task["properties"]["level"]["description"],
                "enum": list(get_args(Level)),
            }
        return {"name": self.name, "description": self.description, "input_schema": schema}

    def read(self, arguments: Any, *, exact: bool = False) -> Any:
        """The tool's input. With `exact`, a parameter that it does not have is refused rather than passed over."""
        arguments = _tidied(arguments)
        faults = list(_unknown(arguments, self.definition["input_schema"], self.name)) if exact else []
        try:
            given = msgspec.convert(arguments, self.input, strict=False)
        except msgspec.ValidationError as error:
            faults += [str(error), *_faults_of_tasks(arguments)]
        if faults:
            raise Rejected(Code.BAD_INPUT, detail="; ".join(dict.fromkeys(faults)))
        return given


def _unknown(value: Any, schema: dict[str, Any], owner: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value[:MAX_TASKS]:
            yield from _unknown(item, schema.get("items", {}), f"an item of {owner}")
    elif isinstance(value, dict) and (known := schema.get("properties")) is not None:
        if unknown := [str(key) for key in value if key not in known]:
            yield f"{owner} has no parameter {', '.join(unknown)[:200]}; it takes: {', '.join(known) or 'none'}"
        for key in filter(value.__contains__, known):
            yield from _unknown(value[key], known[key], key)


def _inlined(node: Any, parts: dict[str, Any]) -> Any:
    if isinstance(node, list | tuple):
        return [_inlined(item, parts) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        part = {key: value for key, value in parts[node["$ref"]].items() if key not in ("title", "description")}
        return _inlined(part, parts)
    return {key: _inlined(value, parts) for key, value in node.items()}


def _tidied(value: Any, depth: int = 0) -> Any:
    """Models write null for an optional field as often as they leave it out."""
    if depth > limits.NESTING:
        raise Rejected(Code.BAD_INPUT, detail=str(too_deep(limits.NESTING)))
    if isinstance(value, str) and _SURROGATE.search(value):  # No file or journal can hold it.
        raise Rejected(Code.BAD_INPUT, detail=_("a text is not valid Unicode."))
    if isinstance(value, dict):
        return {_tidied(key): _tidied(item, depth + 1) for key, item in value.items() if item is not None}
    return [_tidied(item, depth + 1) for item in value] if isinstance(value, list) else value


def _faults_of_tasks(arguments: Any) -> list[str]:
    """msgspec stops at the first fault, and a plan should need only one repair."""
    tasks = arguments.get("tasks") if isinstance(arguments, dict) else None
    faults = []
    for index, task in enumerate(tasks[:MAX_TASKS] if isinstance(tasks, list) else ()):
        try:
            msgspec.convert(task, TaskSpec, strict=False)
        except msgspec.ValidationError as error:
            fault, _at, place = str(error).partition(" - at `$")
            faults.append(f"{fault} - at `$.tasks[{index}]{place or '`'}")
    return faults
