"""The user's repository. Nothing here writes to their checkout, index or configuration."""

import os
import re
import shutil
from functools import cached_property
from pathlib import Path

from orchestrator.mission.brief import Refused

MINIMUM_GIT = (2, 38)
# Set when Pupitre is run from a git hook; they would aim every command at the user's index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
# Our own bookkeeping runs none of the user's hooks, and never waits for a passphrase.
QUIET_GIT = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "maintenance.auto=false")


class GitFailed(Refused):
    def __init__(self, output: str) -> None:
        lines = [re.sub("^(fatal|error): ", "", line) for line in output.splitlines() if line.strip()]
        super().__init__("workspace", detail=" ".join(lines[:4]))


def common_dir(start: Path) -> Path | None:
    """Where the repository keeps what its worktrees share. Needs no git, so that a board without it opens."""
    for folder in (start, *start.parents):
        link = folder / ".git"
        if link.is_dir():
            return link.resolve()
        if link.is_file():
            own = folder / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()
            shared = own / "commondir"
            return (own / os.fsdecode(shared.read_bytes()).strip() if shared.exists() else own).resolve()
    return None


class Repository:
    def __init__(self, root: Path) -> None:
        if shutil.which("git") is None:
            raise Refused("git_missing")
        if (shared := common_dir(root)) is None:
            raise Refused("no_repository", detail=str(root))
        import git  # It looks for the program as it is imported.

        for name in _INHERITED:
            os.environ.pop(name, None)
        self.root = root
        self.common_dir = shared
        self.top = next(folder for folder in (root, *root.parents) if (folder / ".git").exists())
        self._git = git.Git(self.top)
        self._git.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0")

    def attempt(self, *arguments: str, **environment: str) -> tuple[int, str, str]:
        options = [part for setting in QUIET_GIT for part in ("-c", setting)]
        status, output, errors = self._git.execute(
            ["git", *options, *arguments], with_extended_output=True, with_exceptions=False, env=environment
        )
        return status, output, errors

    def git(self, *arguments: str, **environment: str) -> str:
        status, output, errors = self.attempt(*arguments, **environment)
        if status:
            raise GitFailed(errors or output)
        return output

    def require_usable(self) -> None:
        if self._git.version_info[:2] < MINIMUM_GIT:
            raise Refused("git_too_old", detail=".".join(map(str, self._git.version_info)))
        self.git("rev-parse", "--git-dir")
        if self.commit("HEAD") is None:
            raise Refused("no_commit")

    def commit(self, revision: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")[1] or None

    def contains(self, revision: str, commit: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", "--end-of-options", commit, revision)[0] == 0

    def branches(self, prefix: str) -> list[str]:
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{prefix}").splitlines()

    def paths(self, *arguments: str) -> list[str]:
        return [path for path in self.git(arguments[0], "-z", *arguments[1:]).split("\0") if path]

    @cached_property
    def git_dir(self) -> Path:
        return Path(self.git("rev-parse", "--absolute-git-dir"))

    def current_branch(self) -> str | None:
        """None when HEAD is detached, as it is during a rebase. Read directly, since it is asked often."""
        head = os.fsdecode((self.git_dir / "HEAD").read_bytes()).strip()
        if head.endswith("/.invalid"):  # The reftable format keeps HEAD elsewhere.
            head = "ref: " + self.attempt("symbolic-ref", "--quiet", "HEAD")[1]
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    def rebasing(self) -> bool:
        return any((self.git_dir / folder).exists() for folder in ("rebase-merge", "rebase-apply"))

    def setting(self, key: str) -> str:
        return self.attempt("config", "--get", key)[1]

    @cached_property
    def email(self) -> str:
        return self.setting("user.email") or "pupitre@localhost"

    def identity(self, name: str) -> dict[str, str]:
        """Commits say which agent made them, and work where git knows no user."""
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            for part, value in (("NAME", name), ("EMAIL", self.email))
        }

    def checkouts(self) -> dict[Path, str | None]:
        """Each registered worktree, with its branch."""
        found: dict[Path, str | None] = {}
        for field in self.git("worktree", "list", "--porcelain", "-z").split("\0"):
            if field.startswith("worktree "):
                path = Path(field.removeprefix("worktree "))
                found[path] = None
            elif field.startswith("branch refs/heads/"):
                found[path] = field.removeprefix("branch refs/heads/")
        return found

    @property
    def worktrees_folder(self) -> Path:
        return self.top.with_name(f"{self.top.name}.worktrees")
