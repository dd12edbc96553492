"""What needs no server."""

import asyncio
import io
import random
import subprocess
import sys

import pytest

from kanban.model.errors import UserError
from orchestrator.mission.brief import Pool
from orchestrator.mission.commands import Configure
from orchestrator.mission.reasons import Rejected
from orchestrator.pool import bundles
from orchestrator.pool.addresses import checked_address
from orchestrator.pool.line import PACKET_BYTES, Line, LineClosed
from orchestrator.pool.messages import Bye, FromRunner
from orchestrator.worker.cache import Cache
from orchestrator.workspace.git.repository import GitFailed, Repository
from tests.orchestrator.mission.bench import Bench, task


async def test_a_line_carries_everything_once_and_in_order_over_exchanges_that_are_lost_or_repeated():
    chance, content = random.Random(1), random.Random(2).randbytes(12 * PACKET_BYTES)
    near, far, arrived, between, earlier = Line("x", FromRunner), Line("x", FromRunner), io.BytesIO(), [], []
    both = asyncio.gather(near.post_file(io.BytesIO(content)), far.receive_file(arrived, between.append))
    await asyncio.sleep(0)
    near.post(Bye())
    while not both.done():
        earlier.append(near.packet())
        far.take(chance.choice([earlier[-1], chance.choice(earlier)]))
        if chance.random() < 0.6:
            near.take(far.packet())
        await asyncio.sleep(0)
    assert arrived.getvalue() == content and between == [Bye()]
    assert max(len(packet.data) for packet in earlier) == PACKET_BYTES

    far.close()
    with pytest.raises(LineClosed):
        await far.receive()


@pytest.fixture
def two(root, git, tmp_path):
    """A repository with two commits, and an empty one."""
    git("init", "-q", "-b", "main")
    for name, size in (("old", 200_000), ("new", 10)):
        (root / name).write_bytes(random.Random(size).randbytes(size))
        git("add", name)
        git("commit", "-qm", name)
    git("init", "-q", tmp_path / "far")
    return Repository(root), Repository(tmp_path / "far"), *git("rev-list", "--reverse", "HEAD").split()


def carry(near, far, path, commit, known, damage=bytes):
    with path.open("wb") as file:
        bundles.write(near, file, [commit], known)
    path.write_bytes(damage(path.read_bytes()))
    with path.open("rb") as file:
        bundles.read(far, file, [commit], strict=True)


def test_a_bundle_is_one_for_git_too_and_holds_only_what_is_lacking(two, git, tmp_path):
    near, far, old, new = two
    carry(near, far, tmp_path / "first", old, [])
    carry(near, far, tmp_path / "second", new, bundles.present(near, [old, "0" * 40]))
    git("bundle", "verify", tmp_path / "second")
    assert far.git("ls-tree", "--name-only", new).split() == ["new", "old"]
    assert (tmp_path / "second").stat().st_size < 1000


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-30], lambda data: data[:-99] + b"?" + data[-98:], lambda _: b""]
)
def test_a_damaged_bundle_is_refused(two, tmp_path, damage):
    near, far, _old, new = two
    with pytest.raises(GitFailed):
        carry(near, far, tmp_path / "bundle", new, [], damage)


def test_a_bundle_is_refused_if_its_history_is_missing_or_it_holds_a_git_folder(two, tmp_path):
    near, far, old, new = two
    with pytest.raises(GitFailed):
        carry(near, far, tmp_path / "bundle", new, [old])
    tree = near.git("mktree", stdin=f"100644 blob {near.git('rev-parse', 'HEAD:new')}\t.git\n")
    with pytest.raises(GitFailed) as refusal:
        carry(near, far, tmp_path / "bundle", near.own_commit(tree, [], "Odd"), [])
    assert ".git" in refusal.value.reason.detail


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
async def test_a_new_copy_has_the_runners_kind_of_ids_whatever_git_dir_says(object_format, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    async with Cache(10**9).clone("a" * 20, object_format) as clone:
        assert Repository(clone.top).git("rev-parse", "--show-object-format") == object_format
    assert not (tmp_path / "elsewhere").exists()


async def test_the_cache_drops_what_was_used_longest_ago_and_what_is_in_use_only_once_it_is_free():
    cache, clones = Cache(most_bytes=1_500_000), []
    for name in ("a" * 20, "b" * 20):
        async with cache.clone(name, "sha1") as clone:
            (clone.top / "ballast").write_bytes(random.Random(0).randbytes(1_000_000))
            clones.append(clone)
    await cache.trim()
    assert [clone.top.exists() for clone in clones] == [False, True] and Cache(0).folder != cache.folder

    async with cache.clone("b" * 20, "sha1") as clone:
        (clone.top / "more").write_bytes(random.Random(0).randbytes(1_000_000))
        await cache.trim()
        assert clone.top.exists()
    assert not clone.folder.exists()


@pytest.mark.parametrize(
    "typed", ["", "pool", "http://pool:7233", "pool:0", "pool:99999", "me:secret@pool:7233", "a b:1"]
)
def test_an_address_is_a_host_and_a_port(typed):
    with pytest.raises(UserError, match="HOST:PORT") as refusal:
        checked_address(typed, "--server")
    assert "secret" not in str(refusal.value)


def test_a_plain_connection_beyond_loopback_must_be_asked_for(monkeypatch):
    options_for = pytest.importorskip("orchestrator.pool.connection").options_for  # It connects to nothing.
    far = "pool.example.invalid:7233"
    for pool in (Pool("localhost:1"), Pool("127.0.0.2:1"), Pool("[::1]:1"), Pool(far, insecure=True)):
        assert options_for(pool) == {"target_host": pool.address}
    with pytest.raises(Rejected, match="pool_plain"):
        options_for(Pool(far))
    monkeypatch.setenv("TEMPORAL_API_KEY", "key")
    assert options_for(Pool(far))["tls"]
    monkeypatch.setenv("TEMPORAL_TLS", "false")
    with pytest.raises(Rejected, match="pool_plain"):
        options_for(Pool(far))


def test_only_a_pool_raises_the_cap_on_agents():
    pooled = Bench(pool=Pool("localhost:1"), agents=64).launch(*(task(f"t{number}") for number in range(70)))
    assert len(pooled.mission.busy_agents) == 64
    with pytest.raises(Rejected, match="bad_pool_agents"):
        pooled.do(Configure(agents=65), "user")
    with pytest.raises(Rejected, match="bad_agents"):
        Bench().launch(task("a")).do(Configure(agents=9), "user")


def test_a_board_cannot_name_a_server_and_what_cannot_travel_is_refused(stage):
    pytest.importorskip("temporalio")
    stage.add("a")
    assert "1 to 8" in stage.pupitre("plan", "todo", "--offline", "--agents", "9", status=1).stderr
    stage.settings(pool="localhost:1", temporal="localhost:1")
    stage.plan("--offline")
    assert stage.mission.settings.pool is None
    assert "temporal" in stage.pupitre("launch", "--yes", status=1, PUPITRE_TEMPORAL="localhost:1").stderr
    stage.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/library")
    stage.git("commit", "-qm", "A submodule")
    refused = stage.pupitre("plan", "todo", "--offline", status=1, PUPITRE_TEMPORAL="localhost:1")
    assert "do not travel" in refused.stderr


@pytest.mark.long
def test_a_runner_with_no_pool_imports_nothing_of_temporal():
    modules = "orchestrator.runner.process, orchestrator.cli.worker, orchestrator.diagnosis.examination"
    code = f"import sys, {modules}; print([name for name in sys.modules if 'temporalio' in name])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
