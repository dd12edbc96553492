"""A Markdown text as its headings, the items of its outer lists, and whatever lies between them."""

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban.exchange.parsing.model import Skipped
from kanban.i18n import _
from kanban.model import limits
from kanban.model.errors import Invalid

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_BULLET = re.compile(r"\s*(?:[-+*]|[0-9]+[.)])\s*(?:\[([^\]0-9]?)\](?:\s+|$))?(.*)")


class Heading(NamedTuple):
    level: int
    text: str


class Prose(NamedTuple):
    line: int
    text: str

    def skipped(self) -> Skipped:
        return Skipped(self.text.partition("\n")[0], _("text outside any card"))


class Bullet(NamedTuple):
    lines: range
    text: str  # Its first line.
    mark: str | None  # What is in its checkbox, if it has one.
    description: str
    checklist: list[dict[str, Any]]

    @property
    def done(self) -> bool:
        return self.mark in ("x", "X")

    @property
    def source(self) -> dict[str, Any]:
        return {"mark": self.mark} if self.mark and self.mark not in " xX" else {}


def _within_limits(state: "StateBlock", line: int, _end: int, _silent: bool) -> bool:
    """A markdown-it rule that never matches. It runs before each block, to enforce the size limits."""
    if len(state.tokens) > 5 * limits.MARKDOWN_ITEMS:  # An item and its paragraph are five tokens.
        raise _too_long()
    if state.level > 2 * limits.MARKDOWN_NESTING:  # A list and its item are two levels.
        message = _("lists are nested more than {limit} deep. Flatten them.")
        raise Invalid(message.format(limit=limits.MARKDOWN_NESTING), line=line + state.env["first_line"])
    return False


def _too_long() -> Invalid:
    message = _("this Markdown is over {size} characters, {lines} lines or {items} list items. Import it in parts.")
    return Invalid(
        message.format(size=limits.MARKDOWN_CHARACTERS, lines=limits.MARKDOWN_LINES, items=limits.MARKDOWN_ITEMS)
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Recognising a file of another format does not pay for this import.

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.MARKDOWN_NESTING + 4})
    # Blocks only: text stays as it was typed. The rule for quotes is quadratic, and they are prose here anyway.
    parser.disable(["inline", "reference", "blockquote"]).block.ruler.before("table", "limits", _within_limits)
    return parser


def blocks(text: str, first_line: int = 1) -> Iterator[Heading | Prose | Bullet]:
    if len(text) > limits.MARKDOWN_CHARACTERS or text.count("\n") > limits.MARKDOWN_LINES:
        raise _too_long()
    lines, tokens = text.split("\n"), _parser().parse(text, {"first_line": first_line})
    nested: list[Token] = []
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "list_item_open":
            nested.append(token)
        elif token.type == "list_item_close" and token.level == 1:
            yield _bullet(lines, [range(*item.map) for item in nested if item.map])
            nested = []
        elif token.level == 0 and token.type == "heading_open":
            yield Heading(int(token.tag[1]), tokens[index + 1].content)
        elif token.level == 0:
            nested = []
            if token.map and not token.type.endswith("list_open") and token.type != "hr":
                yield Prose(start + first_line, "\n".join(lines[start:end]).strip())


def _bullet(lines: list[str], spans: list[range]) -> Bullet:
    own = spans[0]
    found = {span.start: match for span in spans if (match := _BULLET.match(lines[span.start]))}
    head = found.pop(own.start, None)
    checklist = [{"text": check[2].strip(), "done": check[1] in ("x", "X")} for check in found.values() if check[2]]
    description = dedent("\n".join(lines[number] for number in own[1:] if number not in found)).strip()
    text = head[2].strip() if head else lines[own.start].strip()
    if not text:
        text, _newline, description = description.partition("\n")
    return Bullet(own, text, head[1] if head else None, description.strip(), checklist)
