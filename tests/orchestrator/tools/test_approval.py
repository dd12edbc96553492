import asyncio

import pytest

from orchestrator.mission import commands as cmd
from orchestrator.mission.brief import Sandbox
from orchestrator.tools.approval import require_approval
from orchestrator.tools.tool import Caller, ToolError
from tests.orchestrator.mission.bench import Bench, task


class Owner(Bench):
    dispatch = Bench.do

    async def until(self, condition):
        while not condition(self.mission):
            await asyncio.sleep(0)


async def test_commands_asked_for_together_each_get_their_own_verdict(tmp_path):
    owner = Owner(sandbox=Sandbox(ask=True)).launch(task("a"))
    owner.ready("a")
    caller, shown = Caller(owner, "runner", tmp_path, "a"), []
    first, second = (asyncio.create_task(require_approval(caller, command)) for command in ("rm notes", "ls"))
    for verdict in (cmd.Deny, cmd.Approve):
        await asyncio.wait_for(owner.until(lambda _mission: owner["a"].attempt.approval), 30)
        shown.append(owner["a"].attempt.approval.command)
        owner.do(verdict(owner["a"].agent, owner["a"].attempt.approval.request), "user")

    assert shown == ["rm notes", "ls"] and await second is None
    with pytest.raises(ToolError, match="did not approve"):
        await first
