"""Serve a script over the Messages protocol, on loopback only."""

import json
import socket
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from uuid import uuid4

from orchestrator.rehearsal.exchange import Asked, Reply, Script
from orchestrator.rehearsal.rules import Json, Rejected, check_request, signature

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_CHARACTERS_PER_TOKEN = 4


class MessagesServer(ThreadingHTTPServer):
    """Each request runs the script in a thread of its own, so a script may wait."""

    request_queue_size = 64

    def __init__(self, script: Script, key: str, *, like_hosted: bool = True) -> None:
        """Unless it is `like_hosted`, it takes any model's name and counts no tokens, so that no cost is invented."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.like_hosted = like_hosted
        self.script = script
        self.key = key
        self.requests: list[Asked] = []
        self.rejections: list[str] = []  # Protocol errors of the client, and faults of the script.
        self.closing = threading.Event()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: MessagesServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # A paused or killed agent hangs up.
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers["content-length"] or 0)
        if len(content := self.rfile.read(length)) < length:
            raise ConnectionResetError
        if self.server.key not in (
            self.headers["x-api-key"],
            (self.headers["authorization"] or "").removeprefix("Bearer "),
        ):
            return self._send_error(401, "invalid x-api-key")
        try:
            asked = self._read(content)
            answer = self.server.script(asked)
        except Rejected as rejected:
            self.server.rejections.append(str(rejected))
            return self._send_error(rejected.status, str(rejected))
        except Exception:
            self.server.rejections.append(traceback.format_exc())
            return self._send_error(400, "The script has no reply to this request.")
        if answer.status != 200:
            return self._send_error(answer.status, answer.error or "Scripted error.", answer.headers)
        message = _message(asked, answer)
        if not self.server.like_hosted:
            message["usage"] = {"input_tokens": 0, "output_tokens": 0}
        return self._stream(message, answer) if asked.body.get("stream") else self._send_json(200, message)

    def _read(self, content: bytes) -> Asked:
        if self.path.partition("?")[0] != "/v1/messages":
            raise Rejected(f"No such route: {self.path}", 404)
        if not self.headers["anthropic-version"]:
            raise Rejected("anthropic-version: header is required")
        body = json.loads(content)
        check_request(body, any_model=not self.server.like_hosted, betas=self.headers["anthropic-beta"] or "")
        self.server.requests.append(asked := Asked(body))
        return asked

    def _send_error(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self._send_json(status, _error(status, message), headers)

    def _send_json(self, status: int, body: Json, headers: dict[str, str] | None = None) -> None:
        content = json.dumps(body).encode()
        self._open(status, {"content-type": "application/json", "content-length": str(len(content)), **(headers or {})})
        self.wfile.write(content)

    def _open(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, message: Json, answer: Reply) -> None:
        self._open(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        events = list(_events(message))
        if answer.fault:
            events = events[:-4] + ([_error(529, "Overloaded")] if answer.fault == "overloaded" else [])
        content = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))
        if answer.fault == "stalled":
            self.server.closing.wait()
        if answer.fault in ("dropped", "stalled"):
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
        else:
            self.wfile.write(b"0\r\n\r\n")


def _error(status: int, message: str) -> Json:
    return {"type": "error", "error": {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}}


def _message(asked: Asked, answer: Reply) -> Json:
    body = asked.body
    blocks = [
        {"id": f"toolu_{uuid4().hex}"} | block | {"name": asked.offered_as(block["name"])}
        if block["type"] == "tool_use"
        else block
        for block in answer.blocks
    ]
    calls = any(block["type"] == "tool_use" for block in blocks)
    if body.get("thinking", {}).get("type") == "adaptive":
        shown = answer.thinking if body["thinking"].get("display") == "summarized" else ""
        blocks.insert(0, {"type": "thinking", "thinking": shown, "signature": signature(body, body["messages"], shown)})
    return {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": asked.model,
        "content": blocks,
        "stop_reason": answer.stop_reason or ("tool_use" if calls else "end_turn"),
        "stop_sequence": None,
        "usage": {
            "input_tokens": answer.prompt_tokens or len(json.dumps(body)) // _CHARACTERS_PER_TOKEN,
            "output_tokens": len(json.dumps(blocks)) // _CHARACTERS_PER_TOKEN,
        },
    }


def _events(message: Json) -> Iterator[Json]:
    usage = message["usage"]
    opening: Json = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        start, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    def halves(kind: str, key: str, whole: str) -> list[Json]:
        return [{"type": kind, key: half} for half in (whole[: len(whole) // 2], whole[len(whole) // 2 :])]

    match block["type"]:
        case "text":
            cited = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", ())]
            return {"type": "text", "text": ""}, [*cited, *halves("text_delta", "text", block["text"])]
        case "thinking":
            signed = {"type": "signature_delta", "signature": block["signature"]}
            return block | {"thinking": "", "signature": ""}, [
                *halves("thinking_delta", "thinking", block["thinking"]),
                signed,
            ]
        case "tool_use" | "server_tool_use":
            return block | {"input": {}}, halves("input_json_delta", "partial_json", json.dumps(block["input"]))
    return block, []
