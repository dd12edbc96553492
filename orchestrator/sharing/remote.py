"""Fetch and push the shared branch: that one alone, never by force, and with no way to prompt."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from tempfile import TemporaryFile
from time import sleep

from kanban.model.errors import UserError
from kanban.model.text import one_line
from kanban.storage.public import SHARED_BRANCH
from orchestrator.base.i18n import _
from orchestrator.sharing.branch import FETCHED, GIT, REF, SharedBranch

PATIENT_SECONDS = 120
# The wait for the remote, at a launch and in the background. A launch may first have to wait for such a sync.
HURRIED_SECONDS = 15
# git, ssh and credential managers can each ask in a window. With no terminal either, they fail instead.
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_NO_CREDENTIAL = re.compile(
    r"could not read (Username|Password)|unable to get password|Authentication failed|Permission denied \("
    r"|Host key verification failed|returned error: 401"
)
# A fetch reads every worktree's HEAD, and fails on one that a mission is still adding.
_WORKTREE_IN_THE_MAKING = re.compile(r"bad object worktrees/|failed to read .*/commondir")
_SECONDS_BEFORE_EACH_TRY = (0, 0.1, 0.3, 1)
_OVERTAKEN = re.compile(
    r"\[rejected\]|cannot lock ref|failed to update ref|failed to lock|incorrect old value|reference already exists"
)
# A remote that breaks down in mid-push rejects it too, but has no rule against it.
_BREAKDOWNS = "unpacker error|missing necessary objects|unable to migrate|n/a|Internal Server Error"
_REFUSED = re.compile(rf"\[remote rejected\] (?!\(({_BREAKDOWNS}))|returned error: 403|Permission to \S+ denied")


class NotSynced(UserError):
    """The remote is in the way. What was edited here is committed, and waits."""


class Unreachable(NotSynced):
    """It may well work later, with nothing to put right."""


def remote_name(branch: SharedBranch) -> str | None:
    known = [key[7:-4] for key in branch.settings if key.startswith("remote.") and key.endswith(".url")]
    chosen = branch.settings.get(f"branch.{SHARED_BRANCH}.remote", "origin")
    if chosen in known or len(known) <= 1:
        return chosen if chosen in known else next(iter(known), None)
    message = _("There are several remotes: {names}. Choose one with: git config branch.{branch}.remote NAME")
    raise UserError(message.format(names=", ".join(known), branch=SHARED_BRANCH))


class Remote:
    def __init__(self, branch: SharedBranch, name: str, seconds: float) -> None:
        self.name, self._branch, self._seconds = name, branch, seconds

    def fetch(self) -> str | None:
        """The remote's commit, or None if it has no such branch."""
        options = (
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--refmap=",
        )
        for pause in _SECONDS_BEFORE_EACH_TRY:
            sleep(pause)
            status, said = self._run("fetch", *options, "--", self.name, f"+{REF}:{FETCHED}")
            if not (status and _WORKTREE_IN_THE_MAKING.search(said)):
                break
        if status and "couldn't find remote ref" not in said:
            raise self._failure(said)
        return None if status else self._branch.git("rev-parse", "--verify", FETCHED)

    def push(self, commit: str) -> bool:
        """False if someone else pushed first."""
        options = ("--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        status, said = self._run(
            "-c", f"remote.{self.name}.mirror=false", "push", *options, "--", self.name, f"{commit}:{REF}"
        )
        if status and not _OVERTAKEN.search(said):
            raise self._failure(said)
        return not status

    def _run(self, *arguments: str) -> tuple[int, str]:
        # A file and not a pipe: ssh and credential helpers may leave a process behind that holds it open.
        with TemporaryFile() as output:
            process = subprocess.Popen(
                [*GIT, "-c", "credential.interactive=false", *arguments],
                cwd=self._branch.top,
                env=self._branch.environment | _NO_PROMPT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                status = process.wait(self._seconds)
            except subprocess.TimeoutExpired:
                return 1, _("no answer in {seconds:g} s").format(seconds=self._seconds)
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGTERM)
                    process.wait()
            output.seek(0)
            return status, output.read(100_000).decode(errors="replace")

    def _failure(self, said: str) -> NotSynced:
        kind: type[NotSynced] = NotSynced
        if _NO_CREDENTIAL.search(said):
            message = _(
                "{remote} wants a credential, and Pupitre never prompts ({cause}). Give git one that needs no typing, "
                "with ssh-agent or a credential helper, then run: pupitre sync"
            )
        elif _REFUSED.search(said):
            message = _(
                "{remote} refuses the branch {branch} ({cause}). Ask for the right to push it directly, "
                "with no protection rule, then run: pupitre sync"
            )
        else:
            kind, message = Unreachable, _("{remote} cannot be reached ({cause}). The next sync will catch up.")
        message = message.format(remote=self.name, branch=SHARED_BRANCH, cause=_cause(said))
        return kind(_("Your changes are kept here.") + " " + message)


def remote_of(branch: SharedBranch, seconds: float = PATIENT_SECONDS) -> Remote | None:
    return Remote(branch, name, seconds) if (name := remote_name(branch)) else None


def _cause(said: str) -> str:
    """git's first line that says something, without the password that an address may hold."""
    lines = (re.sub(r"^((remote|fatal|error):\s*)+|^!.*\t", "", line).strip() for line in said.splitlines())
    cause = next((line for line in lines if re.search(r"\w", line) and not line.startswith(("To ", "Warning:"))), "?")
    return one_line(re.sub(r"://[^/\s]*@", "://", cause))[:200].rstrip(".")
