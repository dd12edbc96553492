"""From Claude Code's messages to live output, cost and failures."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import claude_agent_sdk as sdk

from orchestrator.journal.output import Output
from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.state import Usage, UsageWindow
from orchestrator.runtimes.claude_code.role import SERVED
from orchestrator.runtimes.protocol import Called, Delayed, Failed, RuntimeEvent, Spent, Subscription, Unavailable

_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "costUSD")
_SUBJECTS = ("command", "file_path", "pattern", "query", "prompt", "skill")
_QUOTA = re.compile("credit balance|usage limit|spend limit|hit your .{0,20}limit|quota|billing", re.IGNORECASE)
_ON_HOLD = re.compile("organization.{0,30}(disabled|on.hold)", re.IGNORECASE)  # The CLI drops the error's code.


class Transcriber:
    def __init__(self, start: sdk.ResultMessage) -> None:
        self._totals: Mapping[str, Any] = start.model_usage or {}  # A resumed session counts on from its past.
        self._subagents: dict[str | None, str] = {}
        self._own_calls: dict[str, sdk.ToolUseBlock] = {}
        self._streamed: set[str | None] = set()
        self._delayed = False
        self._error: str | None = None

    def events(self, message: sdk.Message) -> Iterator[RuntimeEvent]:
        match message:
            case sdk.StreamEvent(parent_tool_use_id=None):
                yield from self._pieces(message.event)
            case sdk.AssistantMessage():
                self._error = message.error
                yield from () if message.error else self._said(message)
            case sdk.UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock) and block.tool_use_id in self._own_calls:
                        asked, result = self._own_calls.pop(block.tool_use_id), _text_of(block)
                        yield Output("result", result, self._subagents.get(message.parent_tool_use_id, ""))
                        yield Called(asked.name, asked.input, result)
            case sdk.SystemMessage(subtype="api_retry", data=data):
                if data.get("error_status") == 401 and data.get("attempt", 0) > 1:  # One retry may renew a login.
                    raise Unavailable(Code.CLAUDE_CODE_LOGIN, detail="401")
                self._delayed = True
                attempt = f"{data.get('attempt')}/{data.get('max_retries')}"
                yield Delayed(Reason(Code.API_RETRY, (attempt,), str(data.get("error_status") or data.get("error"))))
            case sdk.RateLimitEvent(rate_limit_info=limits) if windows := _windows(limits):
                yield Subscription(windows)
            case sdk.ResultMessage():
                yield from self._spent(message.model_usage or {})

    def _pieces(self, event: dict[str, Any]) -> Iterator[RuntimeEvent]:
        if event["type"] == "message_start":
            self._streamed.add(event["message"]["id"])
            if self._delayed:
                self._delayed = False
                yield Delayed(None)
        elif words := event.get("delta", {}).get("text"):
            yield Output("text", words)
        elif words := event.get("delta", {}).get("thinking"):
            yield Output("thinking", words)

    def _said(self, message: sdk.AssistantMessage) -> Iterator[Output]:
        speaker = self._subagents.get(message.parent_tool_use_id, "")
        for block in message.content:
            match block:
                case sdk.TextBlock(text) if message.message_id not in self._streamed:
                    yield Output("text", text, speaker)
                case sdk.ThinkingBlock(thinking) if thinking and message.message_id not in self._streamed:
                    yield Output("thinking", thinking, speaker)
                case sdk.ToolUseBlock(call, name, given) if not name.startswith(SERVED):  # The link shows those.
                    self._own_calls[call] = block
                    if name in ("Agent", "Task"):
                        self._subagents[call] = str(given.get("subagent_type") or "general-purpose")
                    subject = next((given[key] for key in _SUBJECTS if key in given), "")
                    yield Output("tool", f"{name} {subject}".strip(), speaker)

    def _spent(self, totals: Mapping[str, Any]) -> Iterator[Spent]:
        for model, total in totals.items():
            before = self._totals.get(model, {})
            usage = Usage(*(max(0, total.get(key, 0) - before.get(key, 0)) for key in _COUNTS))
            if usage.tokens:
                yield Spent(model, usage)
        self._totals = {**self._totals, **totals}

    def failure(self, result: sdk.ResultMessage, model: str) -> Failed:
        said = result.result or "; ".join(result.errors or ()) or result.subtype
        status = result.api_error_status
        if self._error == "billing_error" or status == 402 or _QUOTA.search(said):
            return Unavailable(Code.QUOTA, detail=said)
        if result.stop_reason == "refusal":
            return Failed(Code.MODEL_REFUSED, detail=said)
        if status == 403 or (status == 400 and _ON_HOLD.search(said)):
            return Unavailable(Code.ACCESS_DENIED, model, detail=said)
        if self._error == "authentication_failed" or status == 401:
            return Unavailable(Code.CLAUDE_CODE_LOGIN, detail=said)
        if status == 404:
            return Failed(Code.UNKNOWN_MODEL, model)
        if self._error in ("rate_limit", "server_error") or (status or 0) >= 500:
            return Unavailable(Code.API_DOWN, detail=said)
        return Failed(Code.CLAUDE_CODE_FAILED, detail=said)


def _windows(limits: sdk.RateLimitInfo) -> tuple[UsageWindow, ...]:
    """Every window that the CLI knows of. The SDK's own fields tell only of the one nearest its limit."""
    found = {
        name: UsageWindow(name, told.get("utilization"), told.get("resetsAt"))
        for name, told in (limits.raw.get("unifiedWindows") or {}).items()
    }
    if (name := limits.rate_limit_type) and name not in found:
        used = limits.utilization or (1 if limits.status == "rejected" else None)
        found[name] = UsageWindow(name, used, limits.resets_at)
    return tuple(found.values())


def _text_of(result: sdk.ToolResultBlock) -> str:
    if isinstance(result.content, list):
        return "\n".join(part.get("text", "") for part in result.content)
    return result.content or ""
