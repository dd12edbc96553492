"""A piped diff is a patch."""

import subprocess
import sys

from orchestrator.rehearsal.exchange import call, reply
from orchestrator.service import inspecting
from orchestrator.service.handle import handle_of
from tests.orchestrator.stage import bash, report


def test_git_applies_a_diff_byte_for_byte_whatever_the_encoding(stage, model):
    stage.add("menu")
    write = r"printf 'caf\351\tcr\350me\r\n' > menu.txt && git add menu.txt && git commit -qm menu"
    model.turns["menu"] = [reply(bash(write)), reply(report())]
    model.turns["Review: menu"] = [reply(call("verdict", approved=True, comment="Good."))]
    stage.settings(review=True)
    stage.run("--offline")

    patch = subprocess.check_output([sys.executable, "-m", "kanban", "mission", "diff"], cwd=stage.root)
    subprocess.run(["git", "apply"], input=patch, cwd=stage.root, check=True)

    assert (stage.root / "menu.txt").read_bytes() == "café\tcrème\r\n".encode("latin-1")
    assert "+caf?\tcr?me" in inspecting.diff(handle_of(stage.journal()))
    assert "+caf?\tcr?me" in model.asked["Review: menu"][0].opening
