"""An outside program's output, bounded on disk and in memory."""

import asyncio
import codecs
from collections.abc import Callable

from orchestrator.i18n import _
from orchestrator.runtimes.protocol import Output, OutputKind

SHOWN_CHARACTERS = 1_000_000
_ENDING_CHARACTERS = 2000
_ENDING_LINES = 20
_PIECE_OVERHEAD = 50


class Relay:
    def __init__(self, emit: Callable[[Output], None] | None, key: str | None) -> None:
        """With no `emit`, it only keeps the end."""
        self._emit = emit
        self._key = key if key and len(key) > 12 else None  # A short one is a placeholder, and a common word.
        self._room = SHOWN_CHARACTERS
        self._end = ""

    @property
    def ending(self) -> str:
        return "\n".join(self.masked(self._end)[-_ENDING_CHARACTERS:].strip().splitlines()[-_ENDING_LINES:])

    def masked(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        return text.replace(self._key, "[API key]") if self._key else text

    def show(self, kind: OutputKind, text: str) -> None:
        if kind == "text":
            self._end = (self._end + text)[-2 * _ENDING_CHARACTERS :]
        if self._emit and text and self._room > 0:
            self._emit(Output(kind, self.masked(text)[: self._room]))
            self._room -= len(text) + _PIECE_OVERHEAD
            if self._room <= 0:
                self._emit(Output("note", _("That is too much output: the rest is not shown. The work goes on.")))

    async def follow(self, stream: asyncio.StreamReader | None) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while stream and (chunk := await stream.read(2**16)):
            self.show("text", decoder.decode(chunk))
