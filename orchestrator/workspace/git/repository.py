"""The user's repository. Nothing here writes to their checkout, index or configuration."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import BinaryIO, Literal, NamedTuple

from kanban.storage.public import files
from orchestrator.base.checkouts import INHERITED_FROM_HOOKS, common_dir, top_of
from orchestrator.mission.overlap import is_appended
from orchestrator.mission.reasons import Code, Rejected

GITLINK = "160000"
COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
MINIMUM_GIT = (2, 38)
# LFS content that is not on this machine stays a pointer. An agent's .lfsconfig could name any server.
NO_DOWNLOADS = {"lfs.url": "file:///dev/null", "lfs.skipDownloadErrors": "true"}
# Our own bookkeeping runs none of the user's hooks, enters no submodule, and never waits for a passphrase.
_QUIET = (
    *("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "maintenance.auto=false"),
    *("submodule.recurse=false", *map("=".join, NO_DOWNLOADS.items())),
)
# An index of our own holds every file, and leaves nothing in the git folder.
_WHOLE_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
QUIET_GIT = ("git", *(part for setting in _QUIET for part in ("-c", setting)))


class GitFailed(Rejected):
    def __init__(self, output: str) -> None:
        lines = [re.sub("^(fatal|error): ", "", line) for line in output.splitlines() if line.strip()]
        super().__init__(Code.WORKSPACE, detail=" ".join(lines[:4]))


class Change(NamedTuple):
    path: str
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


class Changes(NamedTuple):
    each: list[Change]

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.each]

    @property
    def new_repositories(self) -> list[str]:
        return [change.path for change in self.each if change.new_mode == GITLINK != change.old_mode]

    @property
    def submodules(self) -> list[str]:
        return [change.path for change in self.each if change.old_mode == GITLINK]


def readable(path: str) -> str:
    """The path as valid Unicode. A file name need not be UTF-8, and the journal must be."""
    return path.encode(errors="replace").decode()


class Repository:
    def __init__(self, root: Path) -> None:
        if shutil.which("git") is None:
            raise Rejected(Code.GIT_MISSING)
        if (shared := common_dir(root)) is None:
            raise Rejected(Code.NO_REPOSITORY, detail=str(root))
        import git  # It looks for the program as it is imported.

        for name in INHERITED_FROM_HOOKS:
            os.environ.pop(name, None)
        self.root = root
        self.common_dir = shared
        self.top = top_of(root) or root
        self._git = git.Git(self.top)
        self._git.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0")

    @contextmanager
    def _in_place(self) -> Iterator[None]:
        """The folder may be moved at any moment. GitPython then says that git is missing, or runs it elsewhere."""
        from git import GitCommandNotFound

        gone = Rejected(Code.NO_REPOSITORY, detail=str(self.root))
        if not self.top.is_dir():
            raise gone
        try:
            yield
        except GitCommandNotFound:
            raise (Rejected(Code.GIT_MISSING) if self.top.is_dir() else gone) from None

    def attempt(
        self, *arguments: str, stdin: BinaryIO | str | None = None, author: str | None = None, index: Path | None = None
    ) -> tuple[int, str, str]:
        if isinstance(stdin, str):
            with TemporaryFile() as file:
                file.write(os.fsencode(stdin))
                file.seek(0)
                return self.attempt(*arguments, stdin=file, author=author, index=index)
        with self._in_place():
            status, output, errors = self._git.execute(
                [*QUIET_GIT, *(_WHOLE_INDEX if index else ()), *arguments],
                istream=stdin,
                with_extended_output=True,
                with_exceptions=False,
                env=(self.identity(author) if author else {}) | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            )
        if status < 0:  # Its callers would take that for a "no".
            raise GitFailed(f"ended by signal {-status}")
        return status, output, errors

    def git(
        self, *arguments: str, stdin: BinaryIO | str | None = None, author: str | None = None, index: Path | None = None
    ) -> str:
        status, output, errors = self.attempt(*arguments, stdin=stdin, author=author, index=index)
        if status:
            raise GitFailed(errors or output)
        return output

    def require_usable(self) -> None:
        if self._git.version_info[:2] < MINIMUM_GIT:
            raise Rejected(Code.GIT_TOO_OLD, detail=".".join(map(str, self._git.version_info)))
        self.git("rev-parse", "--git-dir")
        if self.commit("HEAD") is None:
            raise Rejected(Code.NO_COMMIT)

    def commit(self, revision: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")[1] or None

    def set_ref(self, ref: str, commit: str, *, expected: str | None = None) -> None:
        """Set a ref that only Pupitre writes. A lock on it was left by a killed git, and is removed."""
        (self.common_dir / f"{ref}.lock").unlink(missing_ok=True)
        self.git("update-ref", ref, commit, *([] if expected is None else [expected]))

    def contains(self, revision: str, commit: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", "--end-of-options", commit, revision)[0] == 0

    def branches(self, prefix: str) -> list[str]:
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{prefix}").splitlines()

    def paths(self, *arguments: str) -> list[str]:
        return [path for path in self.git(arguments[0], "-z", *arguments[1:]).split("\0") if path]

    def uncommitted(self, pathspec: str, untracked: Literal["normal", "all"]) -> list[str]:
        """The modified, staged and untracked paths of the user's checkout, relative to its top."""
        entries = self.paths("status", "--porcelain", "--no-renames", f"--untracked-files={untracked}", "--", pathspec)
        return [entry[3:] for entry in entries]

    def try_merge(self, ours: str, theirs: str, *settings: str) -> tuple[str, list[str]]:
        """The merged tree and the files in conflict. It needs no worktree, and moves nothing."""
        status, output, errors = self.attempt(
            *settings, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
        )
        tree, *conflicts = output.rstrip("\0").split("\0")
        if status and not conflicts:  # It exits 1 for a bad ref too.
            raise GitFailed(errors or output)
        return tree, conflicts

    def merge_of_tasks(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """`try_merge`, where a changelog and its like keep the lines of both sides."""
        tree, conflicts = self.try_merge(ours, theirs)
        if not (lists := {path.rpartition("/")[2] for path in conflicts if is_appended(path)}):
            return tree, conflicts
        with NamedTemporaryFile("w") as attributes:
            attributes.write("".join(f"{name} merge=union\n" for name in lists))
            attributes.flush()
            return self.try_merge(ours, theirs, "-c", f"core.attributesFile={attributes.name}")

    def own_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """A commit by Pupitre, on no branch."""
        options = (part for parent in parents for part in ("-p", parent))
        return self.git("commit-tree", tree, *options, "-m", message, author="Pupitre")

    def try_pick(self, onto: str, before: str, after: str) -> tuple[str, list[str]]:
        """`try_merge` for the change from the commit `before` to `after`. git 2.38 cannot be given a merge base."""
        ours, theirs = (self.own_commit(f"{side}^{{tree}}", [before], "One side") for side in (onto, after))
        return self.try_merge(ours, theirs)

    def changes(self, *revisions: str) -> Changes:
        fields = self.paths(
            "diff", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", *revisions, "--"
        )
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return Changes([Change(path, *line[1:].split()[:4]) for line, path in pairs])

    @cached_property
    def git_dir(self) -> Path:
        return Path(self.git("rev-parse", "--absolute-git-dir"))

    def branch_of(self, git_dir: Path) -> str | None:
        """The branch checked out in this git folder, or None if HEAD is detached. It reads the file, for speed."""
        head = os.fsdecode(files.read_if_present(git_dir / "HEAD") or b"").strip()
        if head.endswith("/.invalid"):  # The reftable format keeps HEAD elsewhere.
            head = "ref: " + self.attempt("--git-dir", str(git_dir), "symbolic-ref", "--quiet", "HEAD")[1]
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    def current_branch(self) -> str | None:
        return self.branch_of(self.git_dir)

    def tip(self, branch: str) -> str | None:
        """The branch's commit, or None. It reads the loose ref when there is one, which is much quicker than git."""
        with suppress(OSError):  # The user's git may pack it at any moment.
            if COMMIT_ID.fullmatch(found := (self.common_dir / "refs/heads" / branch).read_text().strip()):
                return found
        return self.commit(f"refs/heads/{branch}")

    def checked_out_elsewhere(self, branch: str, own_git_dir: Path) -> bool:
        others = {self.common_dir, *(self.common_dir / "worktrees").iterdir()} - {own_git_dir}
        return any(self.branch_of(git_dir) == branch for git_dir in others)

    def rebasing(self) -> bool:
        return any((self.git_dir / folder).exists() for folder in ("rebase-merge", "rebase-apply"))

    def config(self, *arguments: str) -> str:
        """Run `git config` on the user's own settings, without the overrides of our other commands."""
        with self._in_place():
            return self._git.execute(["git", "config", *arguments], with_exceptions=False, stdout_as_string=True)

    @property
    def hooks_path(self) -> Path:
        """The hooks' folder. A relative path is relative to each worktree."""
        return Path(self.config("--type=path", "--get", "core.hooksPath") or self.common_dir / "hooks")

    @cached_property
    def lfs_objects(self) -> Path:
        return (self.common_dir / (self.setting("lfs.storage") or "lfs") / "objects").resolve()

    def setting(self, key: str) -> str:
        return self.config("--get", key)

    @cached_property
    def email(self) -> str:
        return self.setting("user.email") or "pupitre@localhost"

    def identity(self, name: str) -> dict[str, str]:
        """The variables that make `name` the author and committer, even where git knows no user."""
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
    def subfolder(self) -> Path:
        """Where boards/ lies, from the top of the checkout."""
        return self.root.relative_to(self.top)

    @property
    def worktrees_folder(self) -> Path:
        return self.top.with_name(f"{self.top.name}.worktrees")
