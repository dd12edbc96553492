"""The user's name and branch, and where shared boards are, with no git library. It all works where there is no git."""

import os
from contextlib import suppress
from pathlib import Path

SHARED_BRANCH = "pupitre-boards"
SHARED_CHECKOUT = "pupitre/shared"  # In the git folder, so that it is in no branch's tree, and moves with them all.
# Files in boards/: one stands for them beside the code, and the other ends their sharing on their own branch.
SHARED_SIGNPOST = "SHARED.md"
SHARING_ENDED = "ENDED.md"
_GIT_SECONDS = 5


def git_folder(checkout: Path) -> Path:
    """The checkout's `.git`, or the folder that it names when it is a file."""
    link = checkout / ".git"
    return checkout / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip() if link.is_file() else link


def _top(root: Path) -> Path:
    return next(folder for folder in (root, *root.parents) if (folder / ".git").exists())


def _repository(root: Path) -> tuple[Path, Path] | None:
    """The top of the checkout, and the git folder that all its worktrees share."""
    with suppress(OSError, StopIteration):
        own = git_folder(top := _top(root))
        link = own / "commondir"
        return top, (own / os.fsdecode(link.read_bytes()).strip() if link.exists() else own).resolve()
    return None


def boards_folder(root: Path) -> Path:
    """The shared boards, if this clone has them. Any copy beside the code is then left unread."""
    if found := _repository(root):
        shared = found[1] / SHARED_CHECKOUT / root.relative_to(found[0]) / "boards"
        if os.access(shared, os.F_OK):
            return shared
    return root / "boards"


def awaits_first_sync(root: Path) -> bool:
    """Whether the boards are shared, and this clone has yet to check them out."""
    if boards_folder(root) != root / "boards" or not (found := _repository(root)):
        return False
    if (root / "boards" / SHARED_SIGNPOST).exists():
        return True
    if not _may_know_shared_branch(found[1]):
        return False
    patterns = (f"refs/heads/{SHARED_BRANCH}", f"refs/remotes/*/{SHARED_BRANCH}")
    tip = _ask_git(root, "for-each-ref", "--count=1", "--format=%(objectname)", *patterns)
    listed = (tip and _ask_git(root, "ls-tree", "--name-only", tip, "boards/")) or ""
    return bool(listed) and f"boards/{SHARING_ENDED}" not in listed.splitlines()


def _may_know_shared_branch(common: Path) -> bool:
    """It spares most repositories a git command."""
    with suppress(OSError):
        loose = (common / "refs/heads" / SHARED_BRANCH).exists() or any(common.glob(f"refs/remotes/*/{SHARED_BRANCH}"))
        if loose or (common / "reftable").exists():
            return True
        return f"/{SHARED_BRANCH}\n".encode() in (common / "packed-refs").read_bytes()
    return False


def user_name(root: Path) -> str | None:
    """git itself is asked, since its settings may include other files on conditions."""
    return _ask_git(root, "config", "user.name")


def branch(root: Path) -> str | None:
    """The branch that is checked out, or the start of the commit's id. Cheap enough to poll."""
    with suppress(OSError, StopIteration):
        head = (git_folder(_top(root)) / "HEAD").read_text(errors="replace").strip()
        if head == "ref: refs/heads/.invalid":  # The refs are in a reftable.
            return _ask_git(root, "branch", "--show-current")
        return head.removeprefix("ref: ").removeprefix("refs/heads/") if head.startswith("ref: ") else head[:7]
    return None


def _ask_git(root: Path, *arguments: str) -> str | None:
    import subprocess  # Most commands never ask.

    with suppress(OSError, subprocess.TimeoutExpired):
        command = ["git", "-C", str(root), *arguments]
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS)
        return answer.stdout.decode(errors="replace").strip() or None
    return None
