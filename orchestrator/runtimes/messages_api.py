"""One streamed request to the Messages API, under one visible retry policy."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anthropic
import httpx2

from orchestrator.config import Config, Price
from orchestrator.i18n import _
from orchestrator.mission.state import Usage
from orchestrator.runtimes.conversation import Block
from orchestrator.runtimes.protocol import Failed, Output, RuntimeEvent, Spent, Unavailable

_LONGEST_BACKOFF = 30
_LONGEST_RETRY_AFTER = 120  # A longer wait is a quota, which the user should hear of.
_QUOTA = re.compile("credit balance|usage limit|spend limit|quota|billing", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    blocks: list[Block]
    stop_reason: str
    prompt_tokens: int


class _Transient(Exception):
    def __init__(self, cause: str, *, unreachable: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.unreachable = unreachable
        self.retry_after = retry_after


class MessagesApi:
    """Shared by all of a runner's conversations, so that they back off together."""

    def __init__(self, config: Config) -> None:
        if not config.api_key:
            raise Unavailable("no_key")
        if not (config.api_key.isascii() and config.api_key.isprintable()):
            raise Unavailable("key_refused")
        self._config = config
        self._not_before = 0.0
        timeout = anthropic.Timeout(300, connect=10)
        try:
            client = anthropic.AsyncAnthropic(
                api_key=config.api_key, base_url=config.endpoint, max_retries=0, timeout=timeout
            )
        except httpx2.InvalidURL:
            raise Unavailable("api_unreachable", detail=config.shown_endpoint) from None
        self._messages = client.messages

    async def ask(self, request: dict[str, Any], emit: Callable[[RuntimeEvent], None], retries: int) -> Reply:
        attempt = 0
        while True:
            await asyncio.sleep(max(0, self._not_before - time.monotonic()))
            try:
                return await self._stream(request, emit)
            except _Transient as fault:
                attempt += 1
                if attempt > retries:
                    if fault.unreachable:
                        raise Unavailable("api_unreachable", detail=self._config.shown_endpoint) from None
                    raise Unavailable("api_down", detail=str(fault)) from None
                wait = max(fault.retry_after, min(_LONGEST_BACKOFF, 2 ** (attempt - 2)) * random.uniform(0.8, 1.2))
                self._not_before = max(self._not_before, time.monotonic() + wait)
                note = _("API: {cause}. Retry {attempt} of {retries} in {seconds:.0f} s.")
                emit(Output("note", note.format(cause=fault, attempt=attempt, retries=retries, seconds=max(1, wait))))

    async def _stream(self, request: dict[str, Any], emit: Callable[[RuntimeEvent], None]) -> Reply:
        try:
            async with self._messages.stream(**request) as stream:
                message = None
                async for event in stream:
                    if event.type == "text":
                        emit(Output("text", event.text))
                    elif event.type == "thinking":
                        emit(Output("thinking", event.thinking))
                    elif event.type == "message_stop":
                        message = event.message
        except anthropic.APIStatusError as error:
            raise _classified(error, request["model"]) from None
        except anthropic.APIConnectionError:
            raise _Transient(_("no connection"), unreachable=True) from None
        except (httpx2.HTTPError, ValueError):  # The SDK lets a dropped or garbled stream through as these.
            raise _Transient(_("the answer was cut short")) from None
        if message is None or message.stop_reason is None:
            raise _Transient(_("the answer was cut short"))
        usage = priced(message.usage, self._config.price(request["model"]))
        emit(Spent(request["model"], usage))
        blocks = [
            block.model_dump(mode="json", exclude_none=True, exclude={"parsed_output"}) for block in message.content
        ]
        # The API refuses its own empty text blocks when they are sent back.
        kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Reply(kept, message.stop_reason, usage.tokens)


def _classified(error: anthropic.APIStatusError, model: str) -> Exception:
    body = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(body.get("message", "")) if isinstance(body, dict) else ""
    status = error.status_code
    header = error.response.headers.get("retry-after", "")
    retry_after = float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else 0
    if status == 402 or _QUOTA.search(said) or retry_after > _LONGEST_RETRY_AFTER:
        return Unavailable("quota", detail=said or str(status))
    if status in (401, 403):
        return Unavailable("key_refused")
    if status == 404:
        return Failed("unknown_model", model)
    if status == 413 or "prompt is too long" in said:
        return Failed("context_full")
    # An error in mid-stream comes with the 200 that opened the stream.
    if status in (200, 408, 409, 429) or status >= 500:
        return _Transient(said or str(status), retry_after=retry_after)
    return Failed("api_refused", detail=said or str(status))


def priced(counted: anthropic.types.Usage, price: Price | None) -> Usage:
    fresh, output = counted.input_tokens or 0, counted.output_tokens or 0
    read, written = counted.cache_read_input_tokens or 0, counted.cache_creation_input_tokens or 0
    if price is None:
        return Usage(fresh, output, read, written, None)
    write_price = price.input * 1.25 if price.cache_write is None else price.cache_write
    cost = fresh * price.input + output * price.output + read * price.cache_read + written * write_price
    if price.long_prompt is not None and fresh + read + written > price.long_prompt:
        cost *= price.long_prompt_factor
    return Usage(fresh, output, read, written, cost / 1e6)
