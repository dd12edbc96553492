import asyncio

import pytest

from orchestrator.tools.tool import Caller
from orchestrator.workspace.repository import Repository
from orchestrator.workspace.worktree import Worktree
from tests.fuzz.desk import BenchDesk, under_way
from tests.orchestrator.mission.bench import Bench


@pytest.fixture
def agent(root, git):
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    worktree = Worktree(Repository(root), Bench().mission.brief, root.with_name("own"), "own")
    asyncio.run(worktree.ensure("HEAD"))
    return Caller(BenchDesk(under_way(), root.with_name("mission")), "runner", worktree.path, "a", worktree)
