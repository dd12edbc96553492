"""Record the user's refs, index, stash, config and hooks at the green light, and compare them at the end."""

import os
from hashlib import sha256

from kanban.storage.public import SHARED_BRANCH
from orchestrator.mission.reasons import Code, Reason
from orchestrator.workspace.git.repository import Repository, readable

Inventory = dict[str, dict[str, str]]
_OURS = ("refs/pupitre/", "refs/heads/pupitre/")


def _digest(content: str | bytes) -> str:
    """A short hash. Only hashes are stored, since configuration may hold a token."""
    return sha256(os.fsencode(content)).hexdigest()[:16]


def take_inventory(repository: Repository) -> Inventory:
    listed = repository.git("for-each-ref", "--format=%(refname) %(objectname)")
    refs = dict(line.split(" ") for line in listed.split("\n") if line)  # A ref may hold any space but ASCII's.
    stash = (
        repository.git("log", "--walk-reflogs", "--format=%H", "refs/stash", "--") if refs.pop("refs/stash", "") else ""
    )
    config: dict[str, str] = {}
    for entry in repository.git("config", "--local", "--list", "-z").split("\0"):
        key, _, value = entry.partition("\n")
        config[key] = _digest(config.get(key, "") + value)
    hooks = repository.top / repository.hooks_path
    inventory = {
        "head": {"": f"{repository.current_branch() or 'detached'} {(repository.commit('HEAD') or '')[:10]}"},
        "refs": {
            name: commit
            for name, commit in refs.items()
            if not name.startswith(_OURS) and not name.endswith(f"/{SHARED_BRANCH}")
        },
        "index": {"": _digest(repository.git("ls-files", "--stage", "-z"))},
        "stash": {"": _digest(stash)},
        "config": config,
        "hooks": {
            hook.name: _digest(hook.read_bytes()) + oct(hook.stat().st_mode)
            for hook in hooks.glob("*")
            if hook.is_file()
        },
    }
    return {part: {readable(key): readable(value) for key, value in held.items()} for part, held in inventory.items()}


def changes(before: Inventory, after: Inventory) -> tuple[Reason, ...]:
    found = []
    for part, old in before.items():
        new = after[part]
        if names := sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name)):
            detail = f"{old['']} → {new['']}" if part == "head" else ""
            found.append(Reason(Code[f"{part.upper()}_CHANGED"], tuple(filter(None, names)), detail))
    return tuple(found)
