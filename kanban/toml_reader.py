"""From the bytes of a board file to its keys, or to the line of its fault."""

import re
from typing import Any

import toml_rs

from kanban import limits
from kanban.errors import Invalid
from kanban.i18n import _

# Strings come first, so that a `#` or a bracket inside one is never taken for syntax.
_TOKENS = r'''(?s)"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\r\n]*|[][{}.\n,]'''


def decode(content: bytes) -> str:
    if len(content) > limits.FILE_BYTES:
        raise Invalid(_("this file is over the limit of 1 MiB. Move the long text to a file of its own."))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Invalid(_("this file is not UTF-8. Save it again as UTF-8."), line=line) from None


def parse(content: bytes) -> dict[str, Any]:
    text = decode(content).replace("\r\n", "\n")
    if text.count("[") + text.count("{") + text.count(".") > limits.NESTING:
        _refuse_deep_nesting(text)
    try:
        return toml_rs.loads(text)
    except toml_rs.TOMLDecodeError as error:
        raise _syntax_fault(text, error) from None
    except ValueError as error:  # A date that TOML allows and Python does not, such as the year 0.
        raise Invalid(_("invalid TOML: {cause}. Correct this line.").format(cause=error)) from None


def _syntax_fault(text: str, error: toml_rs.TOMLDecodeError) -> Invalid:
    if marker := re.search("(?m)^(<{7}|>{7})( |$)", text):
        message = _("git conflict markers. Keep one side, and delete the lines of <, = and > signs.")
        return Invalid(message, line=text.count("\n", 0, marker.start()) + 1)
    # The message's own line number is right; `lineno` counts bytes as characters.
    found = re.search(r"line (\d+)", error.msg)
    line = int(found[1]) if found else 1
    typed = "".join(text.split("\n", line)[line - 1 : line])
    # The parser would take `todo` for a misspelt `true`.
    if bare := re.fullmatch(r"\s*([\w-]+)\s*=\s*(\w[^\"'#]{0,60})", typed):
        cause = _('text needs quotes, as in {key} = "{value}"').format(key=bare[1], value=bare[2].strip())
    else:
        cause = error.msg.splitlines()[-1]
    return Invalid(_("invalid TOML: {cause}. Correct this line.").format(cause=cause), line=line)


def _refuse_deep_nesting(text: str) -> None:
    """The native parser recurses, and a deep enough file would overflow its stack."""
    brackets = dots = 0
    for token in re.finditer(_TOKENS, text):
        sign = token[0]
        brackets = max(0, brackets + (sign in "[{") - (sign in "]}"))
        dots = 0 if sign in "\n," else dots + (sign == ".")
        if brackets + dots > limits.NESTING:
            message = _("values are nested more than {limit} deep. Flatten them.").format(limit=limits.NESTING)
            raise Invalid(message, line=text.count("\n", 0, token.start()) + 1)


def comments(text: str) -> list[str]:
    return [token for token in re.findall(_TOKENS, text) if token.startswith("#")]


def line_of(fault: Invalid, content: bytes) -> int:
    if fault.line or not fault.key:
        return fault.line or 1
    key = re.escape(fault.key.encode())
    found = re.search(rb"(?im)^(?:\xef\xbb\xbf)?[ \t\[\"']*" + key + rb"[\"']?[ \t]*[=\].]", content) or re.search(
        rb"(?i)\b" + key + rb"\b", content
    )
    return content.count(b"\n", 0, found.start()) + 1 if found else 1
