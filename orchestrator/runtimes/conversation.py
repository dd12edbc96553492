"""A conversation on disk. It is append-only, as the API's cache and thinking signatures require."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from orchestrator import jsonl

Block = dict[str, Any]


class Conversation:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.system = ""
        self.tools: list[Block] = []
        self.messages: list[dict[str, Any]] = []
        jsonl.mend(path)
        for line in jsonl.read_from(path)[0]:
            self._take(msgspec.json.decode(line))

    def begin(self, system: str, tools: list[Block], opening: str) -> None:
        """Start, or start over. The system prompt and the tools stay fixed from here on."""
        self._record({"system": system, "tools": tools, "role": "user", "content": [{"type": "text", "text": opening}]})

    def add(self, role: Literal["user", "assistant"], blocks: list[Block]) -> None:
        self._record({"role": role, "content": blocks})

    def say(self, text: str) -> None:
        self.add("user", [{"type": "text", "text": text}])

    def answer(self, call: Block, text: str, *, error: bool) -> None:
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": text or "(no output)"}
        self.add("user", [result | {"is_error": True} if error else result])

    @property
    def awaits_model(self) -> bool:
        return bool(self.messages[-1]["role"] == "user")

    def unanswered(self) -> list[Block]:
        recent = self.messages[-2:] if self.awaits_model else self.messages[-1:]
        blocks = [block for message in recent for block in message["content"]]
        answered = {block.get("tool_use_id") for block in blocks}
        return [block for block in blocks if block["type"] == "tool_use" and block["id"] not in answered]

    def last_words(self) -> str:
        said: list[Block] = next((each["content"] for each in self.messages[::-1] if each["role"] == "assistant"), [])
        return "".join(block["text"] for block in said if block["type"] == "text")

    def _record(self, record: dict[str, Any]) -> None:
        jsonl.append(self._path, record)
        self._take(record)

    def _take(self, record: dict[str, Any]) -> None:
        if "system" in record:
            self.system, self.tools, self.messages = record["system"], record["tools"], []
        if self.messages and self.messages[-1]["role"] == record["role"]:
            self.messages[-1]["content"] += record["content"]
        else:
            self.messages.append({"role": record["role"], "content": list(record["content"])})
