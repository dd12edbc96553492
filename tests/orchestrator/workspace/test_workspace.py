import shutil

import pytest
from msgspec.structs import replace

from kanban.model import limits
from kanban.storage import files
from orchestrator.mission.reasons import Rejected
from orchestrator.mission.state import Launch
from orchestrator.runner import jobs


async def test_uncommitted_files_are_saved_before_a_reset_and_come_back_with_the_task(shop, git):
    work = await shop.work("athena", "echo edit > README.md; git rm -q old.txt; mkdir d; echo new > 'd/é [1].txt'")
    assert (work.changed, work.uncommitted_files) == (False, ("README.md", "old.txt", "d/é [1].txt"))
    assert git("show", f"{work.uncommitted_ref}:d/é [1].txt") == "new"

    assert (await shop.work("athena", "test ! -e d && test -e old.txt")).uncommitted_ref is None
    again = await shop.work("hermes", "grep -q edit README.md && test ! -e old.txt", work=work)
    assert again.uncommitted_files == work.uncommitted_files


async def test_commits_left_on_a_branch_or_in_a_deleted_worktree_are_kept(shop, git):
    await shop.work("athena", "echo 1 > one; git add one; git commit -qm Left; git checkout -q --detach HEAD~")
    await shop.work("athena", "echo 2 > two; git add two; git commit -qm Kept")
    assert "Left" in git("log", "--format=%s", "--glob=refs/pupitre")

    shutil.rmtree(shop.workspace.of_agent("athena").path)
    with pytest.raises(Rejected, match="worktree_deleted"):
        await shop.workspace.of_agent("athena").shell("true", 60)
    assert (await shop.work("athena", "test -e two", stage="working")).changed


async def test_a_merge_is_made_once_and_a_conflict_moves_nothing(shop, git):
    first = await shop.work("athena", "echo one > README.md; git commit -qam One")
    second = await shop.work("hermes", "echo two > README.md; git commit -qam Two")
    merged = await shop.merge(first)
    assert await shop.merge(first) == merged
    with pytest.raises(Rejected) as refused:
        await shop.merge(second)
    assert (refused.value.reason.code, refused.value.reason.names) == ("conflict", ("README.md",))
    assert git("rev-parse", "pupitre/auth") == merged
    assert (shop.workspace.mission.path / "README.md").read_text() == "one\n"


async def test_a_change_to_the_board_is_refused_at_the_merge(shop):
    work = await shop.work("athena", "echo '# done!' >> boards/main/board.toml; git commit -qam Cheat")
    with pytest.raises(Rejected, match="board_files"):
        await shop.merge(work)


async def test_a_mission_branch_that_the_user_checked_out_is_not_moved(shop, git):
    work = await shop.work("athena", "echo one > README.md; git commit -qam One")
    git("switch", "--ignore-other-worktrees", "pupitre/auth")
    with pytest.raises(Rejected, match="branch_checked_out"):
        await shop.merge(work)
    assert git("rev-parse", "HEAD") == git("rev-parse", "main")


async def test_a_folder_in_the_way_is_left_alone(shop):
    folder = shop.workspace.of_agent("athena").path
    folder.mkdir(parents=True)
    (folder / "mine.txt").write_text("mine")
    with pytest.raises(Rejected, match="foreign_folder"):
        await shop.work("athena", "true")
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]


async def test_hooks_and_signing_do_not_get_in_the_way(shop, git, root):
    git("config", "commit.gpgSign", "true")
    git("config", "gpg.program", "false")
    for name in ("post-checkout", "post-merge"):
        (root / ".git/hooks" / name).write_text(f"#!/bin/sh\ntouch {root}/ran; exit 1\n")
        (root / ".git/hooks" / name).chmod(0o755)
    await shop.merge(await shop.work("athena", "echo one > README.md; git commit -qam One"))
    assert git("show", "pupitre/auth:README.md") == "one" and not (root / "ran").exists()


@pytest.mark.skipif(shutil.which("git-lfs") is None, reason="git-lfs is not installed")
async def test_only_sound_lfs_pointers_are_merged(shop, git):
    git("lfs", "install")
    track = "git lfs track '*.bin'; git add .gitattributes; "
    enter = "git update-index --add --cacheinfo 100644,$(git hash-object -w --no-filters a.bin),a.bin; git commit -qm A"
    pointer = f"printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:{'1' * 64}\\nsize 4\\n'"
    for agent, content, code in (("athena", "seq 9000", "lfs_bypassed"), ("hermes", pointer, "lfs_content_missing")):
        work = await shop.work(agent, f"{track}{content} > a.bin; {enter}")
        with pytest.raises(Rejected) as refused:
            await shop.merge(work)
        assert (refused.value.reason.code, refused.value.reason.names) == (code, ("a.bin",))

    work = await shop.work("apollo", f"{track}touch empty.bin; git add -A; git commit -qm Empty; echo left > left.bin")
    await shop.merge(work)
    assert (
        git(
            "cat-file",
            "--filters",
            "--path=left.bin",
            f"{work.uncommitted_ref}:left.bin",
            cwd=shop.workspace.mission.path,
        )
        == "left"
    )


async def test_an_edit_in_a_submodule_is_saved_and_a_move_of_it_is_not_merged(shop, git, root):
    git("clone", "-q", root, "lib")
    git("submodule", "add", "./lib", "lib")
    git("commit", "-qm", "Library")
    shop.mission = replace(shop.mission, launch=Launch(git("rev-parse", "HEAD"), "main", "", ""))
    work = await shop.work("athena", "echo edit > lib/README.md; echo new > lib/new.txt")
    assert work.uncommitted_files == ("lib",) and git("show", f"{work.uncommitted_ref}:lib/new.txt") == "new"

    move = f"git update-index --cacheinfo 160000,{'1' * 40},lib; git commit -qm Move"
    moved = await shop.work("athena", f"grep start lib/README.md && test ! -e lib/new.txt && {move}")
    with pytest.raises(Rejected, match="submodule_changed"):
        await shop.merge(moved)
    assert (await shop.work("hermes", "grep edit lib/README.md", work=work)).uncommitted_files == ("lib",)
    assert git("status", "--porcelain") == ""


async def test_work_that_could_not_be_collected_stays_with_its_task_and_with_no_other(shop, git):
    await shop.workspace.prepare("athena", shop.task, shop.mission)
    await shop.workspace.of_agent("athena").shell("echo 1 > one; git add one; git commit -qm One; echo 2 > two", 60)
    await shop.workspace.prepare("athena", shop.task, shop.mission)
    assert (shop.workspace.of_agent("athena").path / "two").exists()

    await shop.work("athena", "test ! -e one && test ! -e two", number=2)
    assert "One" in git("log", "--format=%s", "--glob=refs/pupitre")


async def test_a_merge_never_overwrites_the_users_edit_in_the_missions_worktree(shop):
    work = await shop.work("athena", "echo theirs > README.md; git commit -qam Edit")
    for name in ("README.md", "old.txt"):
        (shop.workspace.mission.path / name).write_text("mine")
    with pytest.raises(Rejected) as refused:
        await shop.merge(work)
    assert (refused.value.reason.code, refused.value.reason.names) == ("mission_worktree_edited", ("README.md",))

    (shop.workspace.mission.path / "README.md").write_text("start\n")
    await shop.merge(work)
    assert (shop.workspace.mission.path / "old.txt").read_text() == "mine"


async def test_each_agent_has_a_scratch_folder_that_is_not_its_work_and_goes_with_its_worktree(shop):
    athena = shop.workspace.of_agent("athena")
    work = await shop.work("athena", "echo kept > $PUPITRE_SCRATCH/note")
    assert (athena.scratch / "note").read_text() == "kept\n" and work.uncommitted_ref is None
    await shop.work("athena", f"grep -q kept {athena.scratch}/note")
    await shop.work("hermes", "test ! -e $PUPITRE_SCRATCH/note")

    athena.remove()
    assert not athena.scratch.exists()


async def test_a_command_sees_the_latest_merge_at_the_cost_of_no_other_command(shop, monkeypatch):
    await shop.work("hermes", "true")
    merged = await shop.merge(await shop.work("athena", "echo one > README.md; git commit -qam One"))
    worktree = shop.workspace.of_agent("hermes")
    monkeypatch.setattr(worktree, "run_git", None)
    for _again in range(2):
        finished = await worktree.shell('git rev-parse pupitre/auth; echo "[$GIT_DIR] $1"; exit 3', 60, ["a b"])
        assert (finished.status, finished.output) == (3, f"{merged}\n[] a b\n")


@pytest.mark.parametrize("way", ["plain"])
async def test_a_lock_that_another_program_holds_does_not_end_the_runner(shop, monkeypatch, caplog):
    monkeypatch.setattr(limits, "LOCK_SECONDS", 0)
    monkeypatch.setattr(jobs, "scanner", lambda: None)
    with files.locked(shop.workspace.repository.common_dir):
        await jobs.set_up_mission_worktree(shop)
    assert "Another process is holding" in caplog.text
