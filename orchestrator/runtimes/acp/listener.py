"""What an agent says and asks, turned into output, steps and approvals."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from acp import schema

from orchestrator.mission.rules.outcomes import MAX_STEPS
from orchestrator.runtimes.protocol import SERVER, Called, OutsideLink
from orchestrator.runtimes.relay import Relay

_STEP_STATUS = {"in_progress": "running", "completed": "done"}
_CALL_CHARACTERS = 300
_RESULT_CHARACTERS = 2000
_MOST_DOLLARS = 1e9
_OPEN_CALLS = 100

Call = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
_ANSWERS = (schema.AgentMessageChunk, schema.AgentThoughtChunk, schema.ToolCallStart, schema.AgentPlanUpdate)


class Listener:
    """The ACP client. It offers no files or terminals: the agent uses its own, inside the sandbox."""

    def __init__(self, link: OutsideLink, relay: Relay) -> None:
        self._link = link
        self._relay = relay
        self.live = False  # A session that loads replays its past.
        self.session_cost: float | None = None
        self.between_tools = asyncio.Event()
        self._calls: dict[str, dict[str, Any]] = {}  # Those under way: an update holds only what changed.
        self._plan: list[schema.PlanEntry] = []
        self._asking = asyncio.Lock()
        self._on_answer: Callable[[], None] = lambda: None

    def begin_turn(self, on_answer: Callable[[], None]) -> None:
        self._on_answer = on_answer
        self._calls.clear()
        self.between_tools.set()

    async def session_update(self, session_id: str, update: object, **_more: Any) -> None:
        if isinstance(update, _ANSWERS):
            self._on_answer()
        match update if self.live else None:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._relay.show("text", text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self._relay.show("thinking", text)
            case schema.ToolCallStart() | schema.ToolCallProgress() as call:
                self._follow_call(call)
            case schema.AgentPlanUpdate(entries=entries) if entries:
                await self._follow_plan(entries[:MAX_STEPS])
            # Zero is what agents say of a model whose price they do not know.
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=amount)) if 0 < amount < _MOST_DOLLARS:
                self.session_cost = amount

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_more: Any
    ) -> schema.RequestPermissionResponse:
        """Allow or reject the call once. Never "always", which the agent would keep in the user's settings."""
        known = self._calls.get(tool_call.tool_call_id, {}) | _fields_set(tool_call)
        refusal = None
        if known.get("kind") in ("execute", None) and not _is_ours(known):
            async with self._asking:
                refusal = await self._link.approval(self._relay.masked(_described(known)))
        if refusal:
            self._relay.show("note", refusal)
        wanted = "reject_once" if refusal else "allow_once"
        if option := next((each for each in options if each.kind == wanted), None):
            chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
            return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    def _follow_call(self, call: Call) -> None:
        known = self._calls.setdefault(call.tool_call_id, {})
        known |= _fields_set(call)
        ended = call.status in ("completed", "failed")
        if not _is_ours(known):  # The link shows those itself.
            if "shown" not in known and (ended or call.status == "in_progress" or _command(known)):
                known["shown"] = True
                self._relay.show("tool", _described(known)[:_CALL_CHARACTERS])
            if ended:
                blocks = (getattr(each, "content", None) for each in known.get("content", ()))
                result = "\n".join(block.text for block in blocks if isinstance(block, schema.TextContentBlock))
                self._relay.show("result", result.strip()[-_RESULT_CHARACTERS:])
                if "raw_input" in known:  # Without it, different edits of one file would look alike.
                    self._link.emit(Called(str(known.get("kind", "tool")), known["raw_input"], result))
        if ended:
            del self._calls[call.tool_call_id]
        elif len(self._calls) > _OPEN_CALLS:  # It does not say when they end.
            del self._calls[next(iter(self._calls))]
        if self._calls:
            self.between_tools.clear()
        else:
            self.between_tools.set()

    async def _follow_plan(self, entries: Sequence[schema.PlanEntry]) -> None:
        before = {index: entry.status for index, entry in enumerate(self._plan, 1)}
        titles = [entry.content for entry in entries]
        if titles != [entry.content for entry in self._plan]:
            await self._link.call("declare_steps", {"steps": list(map(self._relay.masked, titles))})
            before = {}
        self._plan = list(entries)
        for index, entry in enumerate(entries, 1):
            if entry.status != before.get(index) and entry.status in _STEP_STATUS:
                await self._link.call("step", {"index": index, "status": _STEP_STATUS[entry.status]})


def _fields_set(call: Call) -> dict[str, Any]:
    return {name: value for name in ("title", "kind", "raw_input", "content") if (value := getattr(call, name))}


def _is_ours(call: dict[str, Any]) -> bool:
    """Whether the call is to one of Pupitre's MCP tools. It is a guess, since each agent names those differently."""
    title, given = call.get("title", ""), call.get("raw_input")
    if isinstance(given, dict) and "command" in given:
        return False
    if isinstance(given, dict) and given.get("server") == SERVER:
        return True  # Codex gives these the kind of a shell command.
    return call.get("kind") in ("other", None) and SERVER in title and ("step" in title or "report" in title)


def _command(call: dict[str, Any]) -> str:
    given = call.get("raw_input")
    command = given.get("command") if isinstance(given, dict) else None
    return " ".join(map(str, command)) if isinstance(command, list) else str(command or "")


def _described(call: dict[str, Any]) -> str:
    return _command(call) or str(call.get("title", "?"))
