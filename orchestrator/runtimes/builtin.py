"""Pupitre's own agent: a streaming tool loop on the Messages API."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.config import Config
from orchestrator.runtimes.conversation import Conversation
from orchestrator.runtimes.protocol import Assignment, Failed, Link, Ready, Received

if TYPE_CHECKING:
    from orchestrator.runtimes.messages_api import MessagesApi, Reply

_MAX_TOKENS = 32_000
_CUT_SHORT_LIMIT = 3
_INTERRUPTED = "Interrupted before its result was known. It may have run in part: check before you repeat it."
_CUT_SHORT = "Your answer was cut short ({why}), so no tool call in it was run. Go on, in smaller pieces."


class Builtin:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._loading: asyncio.Future[MessagesApi] | None = None

    def _load(self) -> MessagesApi:
        from orchestrator.runtimes.messages_api import MessagesApi

        return MessagesApi(self._config)

    async def api(self) -> MessagesApi:
        """The SDK takes seconds to import, so that happens once, and off the event loop."""
        self._loading = self._loading or asyncio.ensure_future(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    async def run(self, assignment: Assignment, link: Link) -> str:
        api = await self.api()
        link.emit(Ready())
        conversation = Conversation(Path(assignment.conversation))
        if not conversation.messages:
            conversation.begin(assignment.specialist, assignment.tools, assignment.instruction)
        for call in conversation.unanswered():
            conversation.answer(call, _INTERRUPTED, error=True)
        cut_short = 0
        turn_is_open = False
        while not link.closed:
            if not turn_is_open and (messages := link.messages()):
                conversation.say("\n\n".join(messages))
                link.emit(Received(len(messages)))
            if not conversation.awaits_model and not turn_is_open:
                break
            reply = await api.ask(_request(assignment, conversation), link.emit, assignment.retries)
            turn_is_open = reply.stop_reason == "pause_turn"
            if await _follow(reply, conversation, link):
                cut_short = 0
            elif (cut_short := cut_short + 1) >= _CUT_SHORT_LIMIT:
                raise Failed("model_stuck", detail=reply.stop_reason)
        return conversation.last_words()


def _request(assignment: Assignment, conversation: Conversation) -> dict[str, Any]:
    return {
        "model": assignment.model,
        "max_tokens": _MAX_TOKENS,
        "system": conversation.system,
        "messages": conversation.messages,
        "thinking": {"type": "adaptive", "display": "summarized"},
        "output_config": {"effort": "medium" if assignment.level in ("low", "medium") else "high"},
        "cache_control": {"type": "ephemeral"},
    } | ({"tools": conversation.tools} if conversation.tools else {})


async def _follow(reply: Reply, conversation: Conversation, link: Link) -> bool:
    """Record the reply and run its tools. False if it was cut short."""
    if reply.stop_reason == "refusal":
        raise Failed("model_refused")
    if reply.stop_reason == "model_context_window_exceeded":
        raise Failed("context_full")
    whole = reply.stop_reason in ("tool_use", "end_turn", "stop_sequence", "pause_turn")
    blocks = reply.blocks
    if reply.stop_reason != "tool_use":
        # A half-received call must never run, and a half-received thought has no signature.
        blocks = [block for block in blocks if block["type"] != "tool_use" and block.get("signature") != ""]
    conversation.add("assistant", blocks or [{"type": "text", "text": "(nothing)"}])
    if not whole:
        conversation.say(_CUT_SHORT.format(why=reply.stop_reason))
    for call in conversation.unanswered():
        text, error = (
            ("Not run: the work had ended.", True) if link.closed else await link.call(call["name"], call["input"])
        )
        conversation.answer(call, text, error=error)
    return whole
