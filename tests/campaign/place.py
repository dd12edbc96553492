"""One trial's folders: a repository on a small disk of its own, and the campaign's notes beside it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager, suppress
from pathlib import Path

from kanban.storage.files import read_if_present
from kanban.storage.project import create_board
from tests.campaign.afterwards import MARK
from tests.orchestrator.runtimes import acp_agent
from tests.warm import SCANNER_CACHE

KEY = "sk-test-0123456789abcdef"
_GIT = shutil.which("git")
_AGENT = Path(__file__).parent / "scripted/agent.sh"


class Place:
    def __init__(self, folder):
        self.folder = folder
        self.home, self.disk, self.remote = folder / "home", folder / "disk", folder / "remote.git"
        self._name_shop("shop")
        self.effects, self.impatient = folder / "effects", folder / "impatient"
        self.runner_pid, self.tear, self.clock = folder / "runner-pid", folder / "tear", folder / "clock"
        self.git_order = folder / "bin/order"
        self.unsaved = set()  # Files and commits that a killed worker made after its last save.
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "KF_RULE_CACHE_DIR": SCANNER_CACHE,
        }

    def _name_shop(self, name):
        self.shop, self.worktrees = self.disk / name, self.disk / f"{name}.worktrees"
        self.cards = self.shop / "boards/main/cards"
        self.mission = self.shop / ".git/pupitre/missions/todo"

    def move_shop(self, name):
        self.shop.rename(self.disk / name)
        self._name_shop(name)

    @contextmanager
    def furnished(self, scenario):
        self.disk.mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "none", self.disk], check=True)
        try:
            self._settings(scenario)
            self._repository(scenario)
            yield
        finally:
            subprocess.run(["umount", "--lazy", self.disk], check=True)

    def _settings(self, scenario):
        lines = ["desktop_notifications = false", "stall_seconds = 2", "retries = 2"]
        for folder in (".config/pupitre", ".cache"):
            (self.home / folder).mkdir(parents=True)
        lines += [f'runtime = "{scenario.runtime}"', *self._runtime(scenario)]
        lines += ["[sandbox]", f"enabled = {json.dumps(scenario.sandbox)}"]
        (self.home / ".config/pupitre/config.toml").write_text("\n".join(lines))
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        if scenario.inside_git:
            (git := self.git_order.with_name("git")).parent.mkdir()
            git.write_text(_AGENT.with_name("git.sh").read_text().replace("@GIT@", _GIT))
            git.chmod(0o755)
            self.environment["PATH"] = f"{git.parent}{os.pathsep}{self.environment['PATH']}"
        self.effects.touch()
        self.set_clock(0)

    def _runtime(self, scenario):
        if scenario.runtime == "command":
            return ["[runtimes.command]", 'kind = "command"', 'command = "sh agent.sh"']
        if scenario.runtime != "acp":
            return []
        shutil.copy(acp_agent.__file__, self.home)
        command = [sys.executable, shutil.copy(_AGENT.with_name("acp.py"), self.home), *scenario.acp_traits]
        return ["[runtimes.acp]", 'kind = "acp"', f"command = {json.dumps(command)}", 'writable = ["~/state"]']

    def _repository(self, scenario):
        self.shop.mkdir()
        board = create_board(self.shop).folder / "board.toml"
        check = 'check = "! ls *.broken"\n' * scenario.check
        board.write_text(
            board.read_text()
            .replace("auto_merge = true", "auto_merge = false")
            .replace("agents = 4\n", f"agents = {scenario.agents}\n{check}")
        )
        self.cards.mkdir(exist_ok=True)
        for title, need in scenario.tasks.items():
            fields = {"title": title, "column": "todo", "minutes": scenario.minutes, "needs": [need] if need else []}
            lines = (f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
            (self.cards / f"{title}.toml").write_text("\n".join(lines))
            if title.startswith("cheating"):
                (self.shop / f"test_{title}.sh").write_text(f"test -e {title}.works\n")
        (self.cards / "bystander.toml").write_text('title = "Not in the mission"\n')
        shutil.copy(_AGENT, self.shop)
        for name in ("shared.txt", "notes.txt"):
            (self.shop / name).write_text("First line.\n")
        # The user has work of their own in the stash, the index and the tree.
        start = f"""
            git init -q --template= -b main; git add -A; git commit -qm Start; git branch side
            git clone -q --template= --bare . {self.remote}; git remote add origin {self.remote}
            echo stashed >> notes.txt; git stash -q; echo staged >> notes.txt; git add notes.txt
            echo unstaged >> notes.txt; echo untracked > scratch.txt
        """
        subprocess.run(["sh", "-ec", start], cwd=self.shop, env=self.environment, check=True)

    def git(self, *arguments, check=True, stdin=None):
        environment = self.environment | {"GIT_OPTIONAL_LOCKS": "0"}
        result = subprocess.run(
            [_GIT, *map(str, arguments)], cwd=self.shop, env=environment, input=stdin, capture_output=True, text=True
        )
        assert not check or result.returncode == 0, f"git {arguments}: {result.stderr}"
        return None if result.returncode else result.stdout

    def card(self, title):
        return tomllib.loads((self.cards / f"{title}.toml").read_text())

    def effects_so_far(self):
        return self.effects.read_text().splitlines()

    def counted_effects(self, scenario):
        """Those among which the scenario's boundary is counted."""
        effects = self.effects_so_far()
        if not scenario.afterwards:
            return effects
        return effects[effects.index(MARK) + 1 :] if MARK in effects else []

    def set_clock(self, seconds_ahead):
        """A link's target changes in one step, and is read without being opened."""
        draft = self.clock.with_suffix(".new")
        draft.symlink_to(str(seconds_ahead))
        draft.replace(self.clock)

    def ledger(self, kind):
        """What the agents really made, in their own words."""
        # Unlike rglob, os.walk bears a worker removing a folder under it.
        paths = (Path(folder, "ledger") for folder, _folders, names in os.walk(self.home) if "ledger" in names)
        lines = (line.split() for path in paths for line in (read_if_present(path) or b"").decode().splitlines())
        return {words[1] for words in lines if len(words) == 2 and words[0] == kind} - self.unsaved

    def keep(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(shutil.Error):  # Sockets and pipes are not copied.
            shutil.copytree(self.folder, folder, symlinks=True)
