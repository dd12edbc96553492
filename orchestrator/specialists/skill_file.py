"""Read one specialist's file: front matter, then instructions."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from kanban.errors import Invalid
from orchestrator.i18n import _

MOST_BYTES = 200_000
_MOST_FRONT_MATTER = 20_000
NAME = re.compile(r"\w[\w .:-]{0,63}")
_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"""["']?([\w-]+)["']?[ \t]*:(.*)""")
_TOOLS_LINE = re.compile(r"""\s*["']?((dis)?allowed.?)?tools?["']?\s*[:=]""", re.IGNORECASE)
# `Bash(git add:*, git diff:*)` is one entry, whatever is between its brackets.
_TOOL = re.compile(r"[^\s,;(]+(?:\s*\((?:[^()]|\([^()]*\))*\)?)?")


@dataclass(frozen=True)
class Specialist:
    name: str
    description: str
    instructions: str
    source: str
    tools: tuple[str, ...] | None = None  # As written. None when the file has no list.
    denied: tuple[str, ...] = ()
    model: str | None = None
    runtime: str | None = None
    by_name_only: bool = False  # No model may choose it.


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise Invalid(_("this is not a regular file."))
        if path.stat().st_size > MOST_BYTES:
            raise Invalid(_("the file is over {size} kB. Shorten it.").format(size=MOST_BYTES // 1000))
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid(_("the file is not UTF-8. Save it as UTF-8.")) from None
    except OSError as error:
        raise Invalid(f"{error.strerror}.") from None


def parse(text: str, default_name: str, source: str) -> Specialist:
    if not (parts := _PARTS.match(text)):
        raise Invalid(_("no front matter. Start the file with name and description between two lines of ---."))
    if len(parts[1]) > _MOST_FRONT_MATTER:
        raise Invalid(_("the front matter is over {size} characters. Shorten it.").format(size=_MOST_FRONT_MATTER))
    keys = _FrontMatter(parts[1], text.count("\n", 0, parts.start(1)) + 1)
    name, instructions = (keys.text("name") or default_name).casefold(), parts[2].strip()
    if not NAME.fullmatch(name):
        raise Invalid(_("a name is up to 64 letters, digits and dashes."))
    return Specialist(
        name=name,
        description=keys.prose("description") or instructions.partition("\n")[0].lstrip("# "),
        instructions=instructions,
        source=source,
        tools=keys.tools("tools"),
        denied=keys.tools("disallowedtools") or (),
        model=keys.text("model") or None,
        runtime=keys.text("runtime").casefold() or None,
        by_name_only=keys.text("disablemodelinvocation").casefold() in ("true", "yes"),
    )


class _FrontMatter:
    """Each key is read as YAML on its own: real files have descriptions and hints that are not valid YAML."""

    def __init__(self, block: str, first_line: int) -> None:
        self._entries: dict[str, tuple[int, list[str]]] = {}
        lines: list[str] = []
        stray = None
        for number, line in enumerate(dedent(block).split("\n"), first_line):
            if found := _KEY.match(line):
                key = re.sub("[-_]", "", found[1].casefold())
                key = "tools" if key in ("allowedtools", "allowedtool", "tool") else key
                if key in self._entries and key in ("tools", "disallowedtools", "name", "model", "runtime"):
                    raise Invalid(_("{key} is given twice. Keep one.").format(key=found[1]), line=number)
                self._entries[key] = (number, lines := [found[2]])
            else:
                if _TOOLS_LINE.match(line) or (not self._entries and line.strip()[:1] not in ("", "#")):
                    stray = stray or number
                lines.append(line)
        if stray and "tools" not in self._entries:  # Passing over a list of tools would give all of them.
            raise Invalid(_('write this line as "key: value", with no indent.'), line=stray)

    def _value(self, key: str) -> object:
        import yaml

        number, lines = self._entries.get(key, (1, []))
        try:
            # This loader makes only strings, lists and dicts, and never copies what an alias names.
            return yaml.load("value: " + "\n".join(lines), yaml.BaseLoader)["value"]
        except (yaml.YAMLError, RecursionError):
            message = _("this value is not valid YAML. Close its brackets, or quote it.")
            raise Invalid(message, line=number) from None

    def text(self, key: str) -> str:
        if not isinstance(value := self._value(key), str):
            raise Invalid(_("{key} must be text.").format(key=key), line=self._entries[key][0])
        return "" if value in ("null", "~") else value.strip()

    def prose(self, key: str) -> str:
        try:
            return " ".join(self.text(key).split())
        except Invalid:
            return " ".join(" ".join(self._entries[key][1]).split())

    def tools(self, key: str) -> tuple[str, ...] | None:
        if key not in self._entries:
            return None
        number, lines = self._entries[key]
        # Neither a lone star nor `Bash(npm run: *)` is valid YAML.
        plain = re.fullmatch(r"(\*|\w[^#\n]*) *(#.*)?", "\n".join(" ".join(line.split()) for line in lines).strip())
        value = plain[1] if plain else self._value(key)
        entries = value if isinstance(value, list) else [value]
        if not all(isinstance(entry, str) for entry in entries):
            raise Invalid(_("tools are a list of names, such as: Read, Glob, Grep"), line=number)
        return tuple(_TOOL.findall(", ".join(map(str, entries))))
