"""Specialists: a folder with a SKILL.md each."""

from dataclasses import dataclass

import yaml

from kanban.shipped import shipped


@dataclass(frozen=True)
class Specialist:
    name: str
    description: str
    instructions: str
    tools: tuple[str, ...] | None
    model: str | None


def contract() -> str:
    return (shipped("agents") / "contract.md").read_text(encoding="utf-8")


def load_specialists() -> dict[str, Specialist]:
    found = {}
    for path in sorted(shipped("agents").glob("*/SKILL.md")):
        _, front_matter, instructions = path.read_text(encoding="utf-8").split("---\n", 2)
        keys = yaml.safe_load(front_matter)
        tools = tuple(keys["allowed-tools"].split(", ")) if "allowed-tools" in keys else None
        found[keys["name"]] = Specialist(
            keys["name"], keys["description"], instructions.strip(), tools, keys.get("model")
        )
    return found
