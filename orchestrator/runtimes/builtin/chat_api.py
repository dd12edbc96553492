"""One streamed request to an OpenAI-compatible endpoint, with its answer turned into Messages blocks."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import httpx2
import msgspec
import openai
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.journal.output import Output
from orchestrator.mission.state import Usage
from orchestrator.runtimes.builtin.api import CONNECT_SECONDS, Api, Emit, Reply, Transient
from orchestrator.runtimes.builtin.chat_format import chat_request
from orchestrator.runtimes.builtin.conversation import Block

_STOP_REASONS = {"stop": "end_turn", "tool_calls": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
_arguments = msgspec.json.Decoder(dict)


def _valid(text: str) -> str:
    """Join the halves of an emoji that came in two pieces, and replace a lone half, which no file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class ChatApi(Api):
    searches_the_web = False

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._completions = openai.AsyncOpenAI(
            api_key=config.key,
            base_url=config.base_url or config.served_by.shown_endpoint,
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
        ).chat.completions

    async def _stream(self, request: dict[str, Any], emit: Emit, alive: Callable[[], None]) -> Reply:
        answer, chat = _Answer(emit), chat_request(request)
        try:
            async with await self._completions.create(
                **chat, stream=True, stream_options={"include_usage": True}
            ) as stream:
                async for chunk in stream:
                    alive()
                    answer.take(chunk)
        except openai.APIStatusError as error:
            raise self._classified(error.status_code, error.body, error.response.headers, request["model"]) from None
        except openai.APIConnectionError:
            raise Transient(_("no connection"), unreachable=True) from None
        except openai.APIError as error:
            raise self._classified(200, error.body, {}, request["model"]) from None
        except (httpx2.HTTPError, ValueError, AttributeError, TypeError):  # The SDK does not validate what it reads.
            raise Transient(_("the answer was cut short")) from None
        return answer.whole()


class _Answer:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._text = self._reasoning = self._refusal = self._finish = ""
        self._calls: list[Block] = []
        self._by_index: dict[int, Block] = {}
        self._usage = Usage()

    def take(self, chunk: ChatCompletionChunk) -> None:
        if told := chunk.usage:
            cached = (told.prompt_tokens_details and told.prompt_tokens_details.cached_tokens) or 0
            self._usage = Usage(max(0, (told.prompt_tokens or 0) - cached), told.completion_tokens or 0, cached)
        for choice in chunk.choices or ():
            self._finish = choice.finish_reason or self._finish
            if not (delta := choice.delta):
                continue
            reasoning = getattr(delta, "reasoning_content", None) or ""
            self._reasoning += reasoning
            if thought := reasoning or getattr(delta, "reasoning", None):
                self._emit(Output("thinking", _valid(str(thought))))
            if delta.content:
                self._text += delta.content
                self._emit(Output("text", _valid(delta.content)))
            self._refusal += delta.refusal or ""
            for piece in delta.tool_calls or ():
                self._take_call(piece)

    def _take_call(self, piece: ChoiceDeltaToolCall) -> None:
        call = self._by_index.get(piece.index)
        if call is None or (piece.id and piece.id != call["id"]):  # Some servers give every call the same index.
            call = {"type": "tool_use", "id": piece.id or f"call_{uuid4().hex}", "name": "", "input": ""}
            self._by_index[piece.index] = call
            self._calls.append(call)
        if piece.function:
            call["name"] = piece.function.name or call["name"]
            call["input"] += piece.function.arguments or ""
        if signature := getattr(piece, "extra_content", None):  # Gemini wants it back.
            call["extra_content"] = signature

    def whole(self) -> Reply:
        if self._finish in ("", "error"):
            raise Transient(_("the answer was cut short"))
        why = "refusal" if self._refusal else _STOP_REASONS.get(self._finish, self._finish)
        blocks: list[Block] = [{"type": "thinking", "thinking": _valid(self._reasoning)}] if self._reasoning else []
        blocks += [{"type": "text", "text": _valid(self._text)}] if self._text.strip() else []
        if self._calls and why == "end_turn":
            try:
                blocks += [call | {"input": _arguments.decode(_valid(call["input"]) or "{}")} for call in self._calls]
                why = "tool_use"
            except (msgspec.DecodeError, RecursionError):
                why = "invalid_json_arguments"
        return Reply(blocks, why, self._usage, _valid(self._refusal))
