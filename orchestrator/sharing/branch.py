"""The shared branch and its checkout, through git's plumbing. With no git library, `sync` starts quickly."""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kanban.model.errors import UserError
from kanban.storage.public import SHARED_BRANCH, SHARED_CHECKOUT, files
from orchestrator.base.checkouts import INHERITED_FROM_HOOKS, common_dir, linked_git_dir, top_of
from orchestrator.base.i18n import _
from orchestrator.base.shared_board import SharingNotes

REF = f"refs/heads/{SHARED_BRANCH}"
FETCHED = "refs/pupitre/_boards/fetched"  # No mission can have this name.
# No hook and no passphrase. Files are stored as they are, and a link from a teammate arrives as a plain file.
_SETTINGS = (
    *("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "maintenance.auto=false"),
    *("core.sparseCheckout=false", "core.splitIndex=false", "core.autocrlf=false", "core.safecrlf=false"),
    *("core.symlinks=false", "core.fileMode=false", "core.ignoreStat=false", "submodule.recurse=false"),
)
GIT = ("git", *(part for setting in _SETTINGS for part in ("-c", setting)))


class Change(NamedTuple):
    """git's ids for a file's content. None stands for no file."""

    old: str | None
    new: str | None


Changes = dict[str, Change]  # By path, from the top of the branch.


class SharedBranch:
    def __init__(self, root: Path) -> None:
        if shutil.which("git") is None:
            raise UserError(_("A shared board needs git. Install it, then try again."))
        if (common := common_dir(root)) is None:
            message = _("A shared board needs git, and {path} is in no repository. Run git init, then commit.")
            raise UserError(message.format(path=root))
        self.root, self.top, self.common_dir = root, top_of(root) or root, common
        self.checkout = common / SHARED_CHECKOUT
        self.notes = SharingNotes(root)
        self.environment = {key: value for key, value in os.environ.items() if key not in INHERITED_FROM_HOOKS}
        self.environment["LC_ALL"] = "C"  # git's messages are read.
        self._held: tuple[int, ...] = ()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Our git commands hold the lock too, and outlive a kill. So the lock files that are found belong to nobody."""
        self.notes.folder.mkdir(parents=True, exist_ok=True)
        with files.locked(self.notes.folder) as descriptor:
            self._held = (descriptor,)
            stale = [self.common_dir / REF, self.common_dir / FETCHED]
            if self.is_checked_out:
                self._register()
                stale += [self._git_dir / "index", self._git_dir / "HEAD"]
            for path in stale:
                path.with_name(f"{path.name}.lock").unlink(missing_ok=True)
            try:
                yield
            finally:
                self._held = ()

    def attempt(self, *arguments: str, stdin: bytes = b"", **variables: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            [*GIT, *arguments],
            cwd=self.top,
            env=self.environment | variables,
            input=stdin,
            capture_output=True,
            pass_fds=self._held,
            start_new_session=True,
        )

    def output(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        done = self.attempt(*arguments, stdin=stdin, **variables)
        if done.returncode:
            message = _("git failed on the shared board: {cause} Your cards are intact, in {path}.")
            cause = " ".join(done.stderr.decode(errors="replace").split())[:400]
            raise UserError(message.format(cause=cause, path=self.checkout))
        return done.stdout

    def git(self, *arguments: str, stdin: bytes = b"", **variables: str) -> str:
        return os.fsdecode(self.output(*arguments, stdin=stdin, **variables)).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """None if git has no answer."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip() or None

    def in_checkout(self, *arguments: str, stdin: bytes = b"") -> str:
        return self.git(
            "-C", str(self.checkout), f"--git-dir={self._git_dir}", "--work-tree=.", *arguments, stdin=stdin
        )

    @cached_property
    def settings(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in self.git("config", "--list", "-z").split("\0"))
        return {key: value for key, _newline, value in entries}

    @cached_property
    def identity(self) -> dict[str, str]:
        """The user is the author, even where git knows no user."""
        defaults = {"NAME": "Pupitre", "EMAIL": "pupitre@localhost"}
        return {
            f"GIT_{role}_{part}": self.environment.get(f"GIT_{role}_{part}") or default
            for role in ("AUTHOR", "COMMITTER")
            for part, default in defaults.items()
            if not self.settings.get(f"user.{part.lower()}")
        }

    def commit_of(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def tip(self) -> str:
        return self.git("rev-parse", "--verify", REF)

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        options = (part for parent in parents for part in ("-p", parent))
        return self.git("commit-tree", tree, *options, stdin=message.encode(errors="replace"), **self.identity)

    def move(self, old: str, new: str) -> None:
        self.git("update-ref", REF, new, old, stdin=b"", **self.identity)

    def changes(self, old: str | None, new: str) -> Changes:
        start = old or self.git("hash-object", "-t", "tree", "--stdin")
        fields = self.git("diff-tree", "-r", "-z", "--raw", "--no-renames", start, new).split("\0")
        found = {}
        for line, path in zip(fields[:-1:2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id = line[1:].split()[:4]
            sides = ((old_mode, old_id), (new_mode, new_id))
            change = Change(*(None if mode in ("000000", "160000") else blob for mode, blob in sides))
            if change.old != change.new:
                found[path] = change
        return found

    def listing(self, commit: str, folder: str) -> dict[str, str]:
        """The id of each plain file in this folder."""
        entries = self.git("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", folder).split("\0")
        found = (entry.split("\t", 1) for entry in entries if entry.startswith("100"))
        return {path: facts.split()[2] for facts, path in found}

    def contents(self, ids: Collection[str | None]) -> dict[str, bytes]:
        asked = sorted(set(filter(None, ids)))
        output = self.output("cat-file", "--batch", stdin="\n".join(asked).encode()) if asked else b""
        found, start = {}, 0
        for blob in asked:
            end = output.index(b"\n", start) + 1
            start = end + int(output[start:end].split()[2]) + 1
            found[blob] = output[end : start - 1]
        return found

    def store(self, contents: Mapping[str, bytes]) -> dict[str, str]:
        """Give these contents to git, and return their ids."""
        if not contents:
            return {}
        with TemporaryDirectory() as folder:
            paths = [Path(folder, str(number)) for number in range(len(contents))]
            for path, content in zip(paths, contents.values(), strict=True):
                path.write_bytes(content)
            ids = self.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=b"\n".join(map(bytes, paths)))
        return dict(zip(contents, ids.split(), strict=True))

    def stage(self, changes: Changes) -> None:
        """The index is only a cache: each sync first makes it say what the files hold."""
        self.in_checkout("update-index", "--replace", "-z", "--index-info", stdin=_index_lines(changes))

    def tree_of(self, ids: Mapping[str, str]) -> str:
        with TemporaryDirectory() as folder:
            lines = _index_lines({path: Change(None, blob) for path, blob in ids.items()})
            self.git("update-index", "-z", "--index-info", stdin=lines, GIT_INDEX_FILE=f"{folder}/index")
            return self.git("write-tree", GIT_INDEX_FILE=f"{folder}/index")

    @property
    def is_checked_out(self) -> bool:
        return self.boards is not None

    @property
    def boards(self) -> Path | None:
        """The checkout's boards folder. It has the same path in the branch as it had beside the code."""
        usual = self.checkout / "boards"
        return (
            usual if usual.is_dir() else next((path for path in self.checkout.rglob("boards") if path.is_dir()), None)
        )

    @property
    def _git_dir(self) -> Path:
        return linked_git_dir(self.checkout)

    def check_out(self) -> None:
        """The files appear all at once: a sync would take those that are missing for deleted."""
        draft = self._set_aside()
        self.git("worktree", "add", "--force", "--force", "--no-checkout", "--lock", str(self.checkout), SHARED_BRANCH)
        git_dir = self._git_dir
        draft.mkdir()
        (draft / ".git").write_text(f"gitdir: ../../worktrees/{git_dir.name}\n")  # The repository may be moved.
        self.git("-C", str(draft), f"--git-dir={git_dir}", "--work-tree=.", "read-tree", "--reset", "-u", REF)
        shutil.rmtree(self.checkout)
        draft.rename(self.checkout)

    def remove_checkout(self) -> None:
        git_dir = self._git_dir
        self._set_aside()
        shutil.rmtree(git_dir)

    def _set_aside(self) -> Path:
        """Remove the checkout in one step, and return a free path beside it."""
        aside = self.checkout.with_suffix(".tmp")
        shutil.rmtree(aside, ignore_errors=True)
        shutil.rmtree(self.notes.folder / "applying", ignore_errors=True)
        if self.checkout.exists():
            shutil.rmtree(self.checkout.rename(aside))
        return aside

    def _register(self) -> None:
        """git keeps the checkout's full path, which a move of the repository makes wrong."""
        pointer, path = self._git_dir / "gitdir", bytes(self.checkout / ".git") + b"\n"
        if pointer.read_bytes() != path:
            files.replace(pointer, path)


def _index_lines(changes: Changes) -> bytes:
    lines = (f"100644 {new}\t{path}\0" if new else f"0 {old}\t{path}\0" for path, (old, new) in changes.items())
    return os.fsencode("".join(lines))
