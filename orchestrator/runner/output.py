"""Live output: what a model thinks, says, calls and gets back. Text comes in pieces, as it is streamed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from orchestrator import jsonl
from orchestrator.runtimes.protocol import Output

_TAIL_BYTES = 200_000
_RESULT_CHARACTERS = 2000
STREAMED = ("text", "thinking")
PREFIXES = {"thinking": "∴ ", "text": "", "tool": "▸ ", "result": "  ", "note": "! ", "message": "» "}


def of_call(tool: str, arguments: Any) -> Output:
    keys = ("command", "file_path", "pattern", "query", "prompt")
    main = next((arguments[key] for key in keys if key in arguments), None) if isinstance(arguments, dict) else None
    shown = str(main) if main is not None else msgspec.json.encode(arguments).decode() if arguments else ""
    return Output("tool", f"{tool} {_clipped(shown, 300)}".strip())


def of_result(text: str) -> Output:
    return Output("result", _clipped(text.strip(), _RESULT_CHARACTERS))


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} […] {text[-length // 2 :]}"


class OutputReader:
    """Follows an output file from near its end."""

    def __init__(self, path: Path, *, keep_bytes: int = _TAIL_BYTES) -> None:
        self.path = path
        self._offset = jsonl.line_start_before(path, path.stat().st_size - keep_bytes) if path.exists() else 0

    def read(self) -> list[Output]:
        lines, self._offset = jsonl.read_from(self.path, self._offset)
        return [msgspec.json.decode(line, type=Output) for line in lines]


def joined(pieces: Iterable[Output]) -> list[Output]:
    whole: list[Output] = []
    for piece in pieces:
        if whole and piece.kind in STREAMED and (whole[-1].kind, whole[-1].subagent) == (piece.kind, piece.subagent):
            whole[-1] = Output(piece.kind, whole[-1].text + piece.text, piece.subagent)
        else:
            whole.append(piece)
    return whole


def lead_of(piece: Output) -> str:
    """A sub-agent's lines hang under the call that started it."""
    return (f"  {piece.subagent} │ " if piece.subagent else "") + PREFIXES[piece.kind]


def last_lines(path: Path, count: int) -> str:
    pieces = joined(OutputReader(path).read())
    return "\n".join([lead_of(piece) + line for piece in pieces for line in piece.text.splitlines()][-count:])


def last_answer(path: Path) -> str:
    return next((piece.text for piece in reversed(joined(OutputReader(path).read())) if piece.kind == "text"), "")
