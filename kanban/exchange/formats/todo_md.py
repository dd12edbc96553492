"""A plain `TODO.md`, with or without checkboxes."""

import re

from kanban.exchange.parsing import columns, specs
from kanban.exchange.parsing.input import Input
from kanban.exchange.parsing.markdown_lists import Bullet, Heading, Prose, blocks
from kanban.exchange.parsing.model import Format, Item, Reading
from kanban.storage.documents import front_matter

_LIST_ITEM = re.compile(r"^ {0,3}([-+*]|[0-9]+[.)])[ \t]+\S", re.MULTILINE)


def recognises(given: Input) -> bool:
    return specs.is_markdown(given) and bool(_LIST_ITEM.search(given.text))


def read(given: Input) -> Reading:
    reading, body = Reading(), given.text
    if (parts := front_matter.split(body)) and len(parts[0]) > 1 and not "".join(parts[0][0].lines).strip():
        body = parts[1]
        reading.skipped += [Prose(entry.line, f"{entry.key}:{entry.lines[0]}").skipped() for entry in parts[0][1:]]
    found = list(blocks(body, given.text.count("\n") - body.count("\n") + 1))
    titles = [block for block in found if isinstance(block, Heading) and block.level == 1]
    if len(titles) == 1 and not columns.meaning(titles[0].text):
        reading.title = titles[0].text
        found.remove(titles[0])
    above: list[Heading] = []
    for block in found:
        if isinstance(block, Heading):
            above = [*(heading for heading in above if heading.level < block.level), block]
        elif isinstance(block, Prose):
            reading.skipped.append(block.skipped())
        elif block.text or block.checklist:
            reading.items.append(_item(block, [heading.text for heading in above]))
    return reading


def _item(bullet: Bullet, headings: list[str]) -> Item:
    """A heading that names a state is a column; any other is a topic, and becomes a label."""
    states = [heading for heading in headings if columns.meaning(heading)]
    column = states[-1] if states else "To do"
    title = bullet.text or bullet.checklist[0]["text"]
    fields = {
        "title": title,
        "column": "Done" if bullet.done and columns.meaning(column) != "done" else column,
        "labels": [heading for heading in headings if heading not in states],
        "description": bullet.description,
        "checklist": bullet.checklist,
    }
    return Item(title, fields, source=bullet.source | {"heading": states[-1] if states else None})


FORMAT = Format("todo-md", recognises, read)
