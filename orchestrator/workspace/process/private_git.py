"""A git folder of the agent's own. It borrows the repository's objects, so that commits work and nothing else leaks."""

import os
import shutil
from pathlib import Path

from kanban.storage.public import HOME_POINTER, files
from orchestrator.workspace.git.repository import NO_DOWNLOADS, Repository

# What decides how files are read and committed. Remotes and credentials are not among it.
_COPIED_SETTINGS = (
    r"^(core\.(autocrlf|eol|filemode|ignorecase|symlinks|sparsecheckout(cone)?|repositoryformatversion)"
    r"|index\.sparse|extensions\.objectformat|filter\..*)$"
)


def create_private_git(
    store: Path, seen_at: Path, repository: Repository, real: Path, branch: str | None, head: str
) -> None:
    """Build the private git folder from the worktree's `real` one. Afterwards only the sandbox writes in it.

    Commands find it at `seen_at`.
    """
    draft = store / "git.new"
    shutil.rmtree(draft, ignore_errors=True)
    shared = repository.common_dir
    excludes = repository.config("--type=path", "--get", "core.excludesFile") or (
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git/ignore"
    )
    contents = {
        "HEAD": os.fsencode(f"ref: refs/heads/{branch}\n" if branch else f"{head}\n"),
        f"refs/heads/{branch or 'start'}": f"{head}\n".encode(),
        "objects/info/alternates": _alternates(repository, seen_at),
        "info/attributes": files.read_if_present(shared / "info/attributes"),
        "info/sparse-checkout": files.read_if_present(real / "info/sparse-checkout"),
        "info/exclude": b"\n".join(files.read_if_present(Path(p)) or b"" for p in (excludes, shared / "info/exclude")),
        "shallow": files.read_if_present(shared / "shallow"),
        "config": _config(repository),
        HOME_POINTER: os.fsencode(repository.root),
    }
    for name, content in contents.items():
        if content is not None:
            files.replace(draft / name, content, durable=False)
    # LFS looks for content beside each folder that git borrows objects from, and the user's may be anywhere.
    for folder in ("objects", "lfs"):
        (draft / "borrowed" / folder).mkdir(parents=True)
    (draft / "borrowed/lfs/objects").symlink_to(repository.lfs_objects)
    shutil.copy2(real / "index", draft / "index")
    for shared_index in real.glob("sharedindex.*"):
        shutil.copy2(shared_index, draft)
    (store / "pointer").write_bytes(os.fsencode(f"gitdir: {seen_at}\n"))
    draft.rename(store / "git")


def repoint_private_git(store: Path, seen_at: Path, repository: Repository) -> None:
    """After the repository has moved. No command may be running, and no link that one left here is followed."""

    def cleared(name: str) -> Path:
        path = store / "git"
        for part in Path(name).parts:
            path.mkdir(exist_ok=True)
            if (path := path / part).is_symlink() or path.is_file():
                path.unlink()
        return path

    cleared("objects/info/alternates").write_bytes(_alternates(repository, seen_at))
    cleared("config").write_bytes(_config(repository))
    cleared(HOME_POINTER).write_bytes(os.fsencode(repository.root))
    cleared("borrowed/lfs/objects").symlink_to(repository.lfs_objects)
    (store / "pointer").write_bytes(os.fsencode(f"gitdir: {seen_at}\n"))


def _alternates(repository: Repository, seen_at: Path) -> bytes:
    return os.fsencode(f"{repository.common_dir / 'objects'}\n{seen_at}/borrowed/objects\n")


def _config(repository: Repository) -> bytes:
    hooks = path.resolve() if (path := repository.hooks_path).is_absolute() else path
    settings = {"core.hookspath": str(hooks), "gc.auto": "0", "maintenance.auto": "false", **NO_DOWNLOADS}
    for entry in filter(None, repository.config("-z", "--get-regexp", _COPIED_SETTINGS).split("\0")):
        key, has_value, value = entry.partition("\n")
        settings[key] = value if has_value else "true"
    lines = []
    for key, value in settings.items():
        section, *middle, name = key.split(".")
        lines.append(f"[{section}{' ' + _quoted('.'.join(middle)) if middle else ''}]\n\t{name} = {_quoted(value)}\n")
    return os.fsencode("".join(lines))


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def borrowed_paths(repository: Repository) -> list[Path]:
    """The paths of the user's repository that a private git folder reads: objects, LFS content and hooks."""
    paths = [*_object_folders(repository.common_dir / "objects"), repository.lfs_objects]
    if (hooks := repository.hooks_path).is_absolute():
        scripts = (
            hook for hook in hooks.glob("*") if hook.is_symlink() and hook.is_file() and os.access(hook, os.X_OK)
        )
        paths += [path.resolve() for path in (hooks, *scripts)]
    return paths


def _object_folders(objects: Path) -> list[Path]:
    """The object folder, and those that its `alternates` file names."""
    lines = os.fsdecode(files.read_if_present(objects / "info/alternates") or b"").splitlines()
    return [objects, *((objects / line).resolve() for line in lines if line and not line.startswith("#"))]
