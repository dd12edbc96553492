import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import pytest

from kanban.model.errors import UserError
from orchestrator.service.team.syncing import NotSynced, Unreachable
from orchestrator.sharing import applying, remote
from orchestrator.sharing.syncing import MOST_MEGABYTES
from tests.orchestrator.sharing.campaign import Campaign, outcome_of, sync_in_child

BRANCH = "pupitre-boards"


def test_an_edit_and_an_archiving_both_apply_and_only_that_branch_is_pushed(team):
    ana, bob = team.share("Bob")
    bob.git("tag", "-am", "Mine", "mine", BRANCH)
    for setting in ("push.followTags", "remote.origin.mirror"):
        bob.git("config", setting, "true")
    ana.store.archive(["login"])
    bob.store.update("login", {"labels": ["api"]})
    ana.sync()
    done = bob.sync()
    ana.sync()
    assert (done.sent, done.received) == (1, 1) and ana.files() == bob.files()
    assert [card.labels for card in ana.store.archived()] == [["api"]]
    assert bob.git("ls-remote", "origin", "refs/*").split()[1::2] == ["refs/heads/main", f"refs/heads/{BRANCH}"]


@pytest.mark.parametrize("remover_first", [True, False])
def test_cards_put_in_a_column_that_is_removed_meanwhile_go_to_the_first(team, remover_first):
    ana, bob = team.share("Bob")
    board = ana.store.folder / "board.toml"
    board.write_text("".join(line for line in board.read_text().splitlines(True) if 'id = "review"' not in line))
    ana.store.path("left").write_text('title = "Left behind"\ncolumn = "review"\n')
    bob.store.update("login", {"column": "review", "labels": ["api"]})
    bob.store.path("new").write_text('title = "New"\ncolumn = "review"  # Mine.\n')
    bob.store.path("typo").write_text('title = "Typo"\ncolumn = "reveiw"\n')
    first, second = (ana, bob) if remover_first else (bob, ana)
    for clone in (first, second, first):
        clone.sync()
    cards, home = ana.store.snapshot().by_id, ana.store.board().columns[0].id
    assert ana.files() == bob.files() and {key for key in cards if cards[key].problem} == {"left", "typo"}
    assert (cards["login"].column, cards["login"].labels) == (home, ["api"])
    assert ana.store.path("new").read_text() == f'title = "New"\ncolumn = "{home}"  # Mine.\n'
    assert [line.split()[0] for line in second.heard] == ["login", "new"] and second.sync().sent == 0


def test_offline_edits_wait_and_catch_up(team):
    ana, bob = team.share("Bob")
    team.cut_off()
    ana.store.add({"title": "On a train"})
    with pytest.raises(Unreachable, match="kept here"):
        ana.sync()
    team.reconnect()
    assert (ana.sync().sent, bob.sync().received, bob.titles()) == (1, 1, ["Login", "On a train"])


def test_a_push_that_is_overtaken_is_retried_and_edits_made_meanwhile_are_kept(team):
    ana, bob = team.share("Bob")
    bob.store.update("login", {"priority": "high"})
    bob.sync()
    overtaking = bob.git("rev-parse", BRANCH)
    bob.git("-C", team.remote, "update-ref", f"refs/heads/{BRANCH}", f"{overtaking}^")
    overtake = f"env -u GIT_QUARANTINE_PATH git update-ref refs/heads/{BRANCH} {overtaking}"
    team.hook("pre-receive", f"""rm "$0"; {overtake}; echo 'assignee = "Ana"' >> '{ana.store.path("login")}'""")
    ana.store.update("login", {"labels": ["api"]})
    ana.sync()
    bob.sync()
    card = bob.store.card("login")
    assert (card.labels, card.priority, card.assignee) == (["api"], "high", "Ana")


def test_an_edit_made_during_the_fetch_is_merged_with_what_arrives(team):
    ana, bob = team.share("Bob")
    bob.store.archive(["login"])
    bob.sync()
    edit = f"""echo 'assignee = "Ana"' >> '{ana.store.path("login")}'"""
    ana.git("config", "remote.origin.uploadpack", f"{edit}; git-upload-pack")
    ana.sync()
    assert (ana.titles(), [card.assignee for card in ana.store.archived()]) == ([], ["Ana"])


@pytest.mark.parametrize(("name", "unfinished"), [("HEAD", "0" * 40 + "\n"), ("commondir", "")])
def test_a_fetch_outwaits_a_worktree_that_git_is_still_adding(team, tmp_path, monkeypatch, name, unfinished):
    ana, bob = team.share("Bob")
    bob.store.archive(["login"])
    bob.sync()
    ana.git("worktree", "add", "--detach", tmp_path / "agent")
    file = ana.root / ".git/worktrees/agent" / name
    finished = file.read_text()
    # The file is unfinished from the first fetch's start to the first pause.
    mark = tmp_path / "fetched"
    spoil = f"test -e '{mark}' || {{ touch '{mark}'; printf '{unfinished}' > '{file}'; }}"
    ana.git("config", "remote.origin.uploadpack", f"{spoil}; git-upload-pack")
    monkeypatch.setattr(remote, "sleep", lambda _seconds: file.write_text(finished))
    assert ana.sync().received == 1 and ana.titles() == []


def test_an_editor_that_saves_into_the_file_being_replaced_loses_nothing(tmp_path, monkeypatch):
    name, before = "boards/main/cards/a.toml", b'title = "A"\n'
    (card := tmp_path / name).parent.mkdir(parents=True)
    card.write_bytes(before)
    replace, editors = os.replace, [card.open("ab")]

    def save_then_replace(*paths):
        while editors:
            with editors.pop() as editor:
                editor.write(b'assignee = "Ana"\n')
        replace(*paths)

    monkeypatch.setattr(os, "replace", save_then_replace)
    applying.apply(tmp_path, {name: before}, {name: b'title = "B"\n'}, tmp_path / "record")
    assert card.read_text().split() == ["title", "=", '"B"', "assignee", "=", '"Ana"']


def test_changes_applied_again_after_a_kill_leave_an_archived_card_in_one_place(tmp_path):
    name, before = "boards/main/cards/a.toml", b'title = "A"\n'
    (archived := tmp_path / "boards/main/archive/a.toml").parent.mkdir(parents=True)
    archived.write_bytes(before)
    for _run in range(2):
        applying.apply(tmp_path, {name: before}, {name: b'title = "B"\n'}, tmp_path / "record")
    assert list(tmp_path.glob("boards/main/*/*")) == [archived] and "B" in archived.read_text()


def test_a_protected_branch_is_named_once(team, pupitre):
    (ana,) = team.share()
    team.hook("pre-receive", "echo try >> tries; echo 'Protected branch update failed'; exit 1")
    ana.store.add({"title": "Refused"})
    (line,) = pupitre("sync", status=1).stderr.splitlines()
    assert f"origin refuses the branch {BRANCH} (Protected branch update failed)" in line
    assert (team.remote / "tries").read_text() == "try\n"


def test_a_missing_credential_prompts_nowhere(team, tmp_path, monkeypatch):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    (ana,) = team.share()
    (window := tmp_path / "window").write_text('#!/bin/sh\ntouch "$0.opened"\n')
    window.chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(window))
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        ana.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/shop.git")
        with pytest.raises(NotSynced, match="origin wants a credential"):
            ana.sync()
        server.shutdown()
    assert not window.with_suffix(".opened").exists()


def test_a_link_arrives_as_a_plain_file_and_a_huge_file_stays_here(team, tmp_path):
    ana, bob = team.share("Bob")
    (bob.store.folder / "notes").symlink_to(tmp_path)
    bob.sync()
    ana.sync()
    assert (ana.store.folder / "notes").read_text() == str(tmp_path) and ana.sync().sent == 0
    with (ana.store.folder / "film").open("wb") as film:
        film.truncate(MOST_MEGABYTES * 1024 * 1024 + 1)
    with pytest.raises(UserError, match="film is over 50 MB"):
        ana.sync()
    (ana.store.folder / "film").unlink()
    assert ana.sync().sent == 0


@pytest.mark.long
def test_a_sync_killed_anywhere_brings_back_nothing_that_was_removed_since(team):
    ana, bob = team.share("Bob")
    for point in count(1):
        bob.sync()
        bob.store.update("login", {"labels": [f"new{point}"]})
        shelved = bob.store.add({"title": f"Card {point}"}).id
        bob.sync()
        ana.store.update("login", {"description": f"Mine {point}"})
        outcome = outcome_of(sync_in_child(ana, point))
        if arrived := f"new{point}" in ana.store.card("login").labels:
            ana.store.update("login", {"labels": [f"new{point - 1}"]})
        ana.sync()
        card = ana.store.card("login")
        assert (card.labels, card.description) == ([f"new{point - arrived}"], f"Mine {point}")
        assert ana.store.path(shelved).exists()
        if outcome == "syncs":
            break
    assert point > 20


@pytest.mark.long
def test_a_slice_of_the_campaign(tmp_path):
    counts = Campaign(tmp_path, seed=1).run(edits=400)
    assert all(counts[fault] for fault in ("syncs", "syncs killed", "syncs with no remote"))
