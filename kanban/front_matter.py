"""The keys between two lines of `---`. Each is read as YAML on its own, since real files have values that are not."""

import re
from textwrap import dedent
from typing import NamedTuple

from kanban.errors import Invalid
from kanban.i18n import _

MOST_CHARACTERS = 20_000
_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"""["']?([\w-]+)["']?[ \t]*:(.*)""")


class Entry(NamedTuple):
    key: str
    line: int
    lines: list[str]  # What follows the colon, then the lines up to the next key.

    def value(self) -> object:
        import yaml

        try:
            # This loader makes only strings, lists and dicts, and never copies what an alias names.
            return yaml.load("value: " + "\n".join(self.lines), yaml.BaseLoader)["value"]
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # The last two: an escape past Unicode.
            message = _("this value is not valid YAML. Close its brackets, or quote it.")
            raise Invalid(message, line=self.line) from None


def split(text: str) -> tuple[list[Entry], str] | None:
    """The entries and the body, if there is front matter. The first entry has no key: it is what precedes them."""
    if not (parts := _PARTS.match(text)):
        return None
    if len(parts[1]) > MOST_CHARACTERS:
        raise Invalid(_("the front matter is over {size} characters. Shorten it.").format(size=MOST_CHARACTERS))
    opening = text.count("\n", 0, parts.start(1))
    entries = [Entry("", opening, [""])]
    for number, line in enumerate(dedent(parts[1]).split("\n"), opening + 1):
        if found := _KEY.match(line):
            entries.append(Entry(found[1], number, [found[2]]))
        else:
            entries[-1].lines.append(line)
    return entries, parts[2]
