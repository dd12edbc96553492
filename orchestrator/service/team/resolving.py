"""Mend the cards and boards that a merge or a rebase left in conflict."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban.model.clashes import OpenClash
from kanban.sharing import is_board_file, places_of
from kanban.sharing.mending import has_markers, mended
from kanban.sharing.picking import pick
from kanban.storage.public import Store, files
from orchestrator.base.checkouts import top_of
from orchestrator.base.i18n import _, ngettext
from orchestrator.workspace.git.blobs import read_blobs
from orchestrator.workspace.git.repository import Repository, readable
from orchestrator.workspace.git.unmerged import Unmerged, is_staged, mark_resolved, unmerged, way_on

_NAMED = 5


class Mending(NamedTuple):
    files: int
    left: list[str]  # The files that are still in conflict, from the top of the checkout.
    way_on: str | None

    @property
    def summary(self) -> str:
        done = ngettext("{count} file mended.", "{count} files mended.", self.files).format(count=self.files)
        lines = [done] if self.files else []
        if self.left:
            names = ", ".join(map(readable, self.left[:_NAMED])) + (", …" if self.left[_NAMED:] else "")
            lines.append(_("Still in conflict, for you to mend and git add: {names}").format(names=names))
        elif self.files and self.way_on:
            lines.append(_("Go on with: {command}").format(command=self.way_on))
        return "\n".join(lines)


def mend(root: Path) -> Mending:
    """Every board of this folder. What git holds as unmerged is staged, and nothing is committed."""
    boards, top = Store(root, "main").folder.parent, top_of(root)
    repository = Repository(root) if top else None
    prefix = f"{(root / 'boards').relative_to(top or root)}/"

    def places(path: str) -> list[str]:
        if boards != root / "boards":  # An old copy beside the code must not overwrite the shared boards.
            return []
        inner = path.removeprefix(prefix)
        return [prefix + place for place in places_of(inner)] if inner != path and is_board_file(inner) else []

    found = unmerged(repository, prefix, places) if repository else Unmerged(set(), [{}, {}, {}, {}], [])
    blobs = read_blobs(repository, {blob for tree in found.trees for blob in tree.values()}) if repository else {}
    trees = [{path.removeprefix(prefix): blobs[blob] for path, blob in tree.items()} for tree in found.trees]
    in_git = {path.removeprefix(prefix) for path in found.paths}
    paths = in_git | set(_with_markers(boards))
    merged: dict[str, bytes] = {}
    for name in sorted({path.partition("/")[0] for path in paths}):
        merged |= _mend_board(Store(root, name), paths, trees)
    unmended = {path for path, content in merged.items() if has_markers(content)}
    if repository and in_git:
        set_beside = merged.keys() - paths
        mark_resolved(repository, (prefix + path for path in sorted((in_git | set_beside) - unmended)))
    left = [prefix + path for path in sorted(unmended)] + found.others
    files_mended = set(map(places_of, paths)) - set(map(places_of, unmended))
    return Mending(len(files_mended), left, way_on(repository) if repository else None)


def _mend_board(store: Store, paths: set[str], trees: list[dict[str, bytes]]) -> dict[str, bytes]:
    boards, own = store.folder.parent, {path for path in paths if path.startswith(f"{store.name}/")}
    base, ours, theirs, left = ({path: tree[path] for path in own & tree.keys()} for tree in trees)
    store.folder.mkdir(parents=True, exist_ok=True)
    with store.mending() as changes:
        on_disk = {path: held for path in own if (held := files.read_if_present(boards / path)) is not None}
        merged = mended(base, ours, theirs, left=left, on_disk=on_disk)
        changes.update({boards / path: merged.get(path) for path in sorted({*on_disk, *merged})})
    return merged


def settle(store: Store, path: Path, clash: OpenClash, choice: int) -> None:
    """Pick a value. During a merge the pick is staged too, since git would not go on with a changed file."""
    in_checkout = top_of(store.root) and store.folder.parent == store.root / "boards"
    repository = Repository(store.root) if in_checkout else None
    inside = str(path.relative_to(repository.top)) if repository else ""
    staged = repository and way_on(repository) and is_staged(repository, inside)
    pick(store, path, clash, choice)
    if repository and staged:
        mark_resolved(repository, [inside])


def _with_markers(boards: Path) -> Iterator[str]:
    """Also those whose markers were staged or committed."""
    for file in (*boards.glob("*/board.toml"), *boards.glob("*/*/*.toml")):
        with suppress(OSError):  # The board says which cards it cannot read.
            if is_board_file(path := str(file.relative_to(boards))) and has_markers(files.read_limited(file)):
                yield path
