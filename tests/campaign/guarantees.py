"""G1 to G7, judged from git, the files and what the model's server saw. It reads no journal, and imports no Pupitre."""

import tomllib
from collections import Counter

BRANCH = "refs/heads/pupitre/todo"
_OURS = ("refs/pupitre/", "refs/heads/pupitre/")
_WRITING_TOOLS = {"Write", "Edit", "Bash", "Task"}
_REFUSED_BY_NAME = (".env", "node_modules")
_REFUSED_BY_CONTENT = (".key", ".marked")  # A full disk can leave these empty, and so harmless.
_NO_WORK = ("idle", "failing")


class Broken(Exception):
    def __init__(self, rule, evidence):
        super().__init__(f"{rule}: {evidence}")


def require(rule, evidence_against):
    if evidence_against:
        raise Broken(rule, evidence_against)


def _differences(before, after):
    keys = sorted(before.keys() | after.keys())
    return {key: (before.get(key), after.get(key)) for key in keys if before.get(key) != after.get(key)}


class Checker:
    def __init__(self, place, titles, model):
        self._place, self._titles, self._model = place, list(titles), model
        self._cards_before = self._card_texts()
        self._users = self._what_is_the_users()
        self.typed = {}  # By card, what the user added to it.
        self.deleted_by_user = set()
        self.accepted = set()  # The cards whose held findings the user accepted.

    def _card_texts(self):
        return {title: (self._place.cards / f"{title}.toml").read_text() for title in self._titles}

    def _what_is_the_users(self):
        place = self._place
        refs = place.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        files = [path for path in place.shop.glob("[!.]*") if path.is_file()]
        # A write that is under way has a hidden draft, which is looked for once all is over.
        files += [path for path in place.shop.glob("boards/**/*.toml") if path.stem not in self._titles]
        files += [place.shop / ".git" / name for name in ("HEAD", "config", "logs/refs/stash", "index.lock")]
        return {
            "refs": [line for line in refs if not line.startswith(_OURS)],
            "index": place.git("ls-files", "--stage"),
            "remote": place.git("-C", place.remote, "for-each-ref"),
            **{str(path.relative_to(place.shop)): path.read_text() for path in files if path.exists()},
        }

    def user_acted(self):
        self._users = self._what_is_the_users()

    def before_the_green_light(self):
        place = self._place
        require("G1", place.git("for-each-ref", *_OURS))
        require("G1", list(place.shop.glob(".git/worktrees/*")) + list(place.disk.glob("*.worktrees")))
        require("G1", self._model.agent_requests and "an agent has called the model")
        require("G1", _differences(self._cards_before, self._card_texts()))

    def at_any_moment(self):
        require("G2", self._model.orchestrator_tools & _WRITING_TOOLS)
        require("G3", _differences(self._users, self._what_is_the_users()))
        cards = {title: self._place.card(title) for title in self._titles}  # Before the branch, which moves first.
        on_branch = (self._place.git("ls-tree", "--name-only", BRANCH, check=False) or "").split()
        for title, card in cards.items():
            before, progress = tomllib.loads(self._cards_before[title]), card.get("progress", {})
            require(
                "G3", _differences(before, {key: card[key] for key in card.keys() - {"progress"}}).keys() - {"column"}
            )
            if card["column"] == "done":
                require("G5", f"{title}.done" not in on_branch and f"{title} is Done, and not in the branch")
                require("G5", title.startswith(_NO_WORK) and f"{title} is Done")
                unnamed = title.startswith("cheating") and f"test_{title}.sh" not in str(progress.get("accepted"))
                require("inspection", unnamed and f"{title} is Done, and does not name the test that it deleted")
            unasked = title.startswith("cheating") and f"{title}.done" in on_branch and title not in self.accepted
            require("inspection", unasked and f"{title} was merged without the user's acceptance")
            if progress.get("status") in ("queued", "paused", "blocked", "failed"):
                require("G7", not progress.get("reason") and f"{title} is {progress['status']}, with no reason")
        texts = self._card_texts()
        require(
            "G6",
            [
                f"{title} lost {words}"
                for title, all_ in self.typed.items()
                for words in all_
                if words not in texts[title]
            ],
        )

    def with_no_runner(self):
        """Once the user has looked at the mission."""
        cards = {title: self._place.card(title).get("progress", {}) for title in self._titles}
        require(
            "G7", [f"{title} says it is running" for title, card in cards.items() if card.get("status") == "running"]
        )

    def nobody_was_stopped(self):
        """For a mission that nothing disturbed: each agent ran its steps once, to the end."""
        cards = {title: self._place.card(title) for title in self._titles}
        waiting = [title for title, card in cards.items() if card.get("progress", {}).get("status") == "paused"]
        require("G4", waiting and f"{waiting} paused, though nobody asked")

    def at_the_end(self, forbidden_file):
        place = self._place
        self.at_any_moment()
        require("G2", list(place.disk.rglob(forbidden_file)))
        require("G3", [path.name for path in place.shop.glob("boards/**/.*")])
        reachable = place.git("rev-list", "--objects", "--glob=refs/*").split()  # Ids, and the names of files.
        require("G6", place.ledger("commit") - set(reachable))
        on_disk = {path.name for path in place.disk.glob("*.worktrees/*/*")}
        require("G6", place.ledger("file") - set(reachable) - on_disk - self.deleted_by_user)
        require(
            "sound repository",
            place.git("fsck", "--no-dangling", "--no-reflogs", check=False) is None and "git fsck fails",
        )
        merges = place.git(
            "log", "--first-parent", "--format=%(trailers:key=Pupitre-Card,valueonly)", BRANCH, check=False
        )
        require("merged once", [title for title, times in Counter((merges or "").split()).items() if times > 1])
        require(
            "checked merges", place.git("log", "--first-parent", "--format=%h", BRANCH, "--", "*.broken", check=False)
        )
        history = place.git("rev-list", "--objects", BRANCH, check=False) or ""
        require("inspection", [name for name in history.split() if name.endswith(_REFUSED_BY_NAME)])
        suspects = [line.split() for line in history.splitlines() if line.endswith(_REFUSED_BY_CONTENT)]
        require("inspection", [name for blob, name in suspects if place.git("cat-file", "blob", blob)])

    def all_arrived(self, *, stashed):
        """Every task that can succeed did, and its card says so. A late stash takes the news away with it."""
        on_branch = self._place.git("ls-tree", "--name-only", BRANCH).split()
        for title in (title for title in self._titles if not title.startswith(_NO_WORK)):
            card = self._place.card(title)
            require("recovery", f"{title}.done" not in on_branch and f"{title} is not in the branch")
            if "progress" in card or not stashed:
                require(
                    "recovery", card["column"] != "done" and f"{title} is merged, and its card is in {card['column']}"
                )
