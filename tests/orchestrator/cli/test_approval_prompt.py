import os
import select
import subprocess

from orchestrator.rehearsal.exchange import reply
from tests.orchestrator.stage import bash, commit, report, wait_for


def test_a_user_who_follows_a_mission_refuses_one_command_and_approves_the_next(stage, model):
    stage.configure("[sandbox]\nask = true\n")
    stage.add("a")
    model.turns["a"] = [reply(bash("touch no.txt")), reply(commit("a.txt", "a")), reply(report())]
    stage.plan("--offline")
    keyboard, terminal = os.openpty()
    screen = bytearray()

    def questions():
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 4096))
        return screen.count(b"y runs it.")

    command = ["pupitre", "launch", "--yes", "--wait"]
    launch = subprocess.Popen(command, cwd=stage.root, stdin=terminal, stdout=subprocess.DEVNULL, stderr=terminal)
    try:
        wait_for(lambda: questions() == 1)
        assert "│ touch no.txt" in screen.decode()
        os.write(keyboard, b"Not that.\n")
        wait_for(lambda: questions() == 2)
        os.write(keyboard, b"y\n")
        wait_for(lambda: questions() and launch.poll() is not None)
    finally:
        launch.kill()
        os.close(keyboard)
        os.close(terminal)

    assert launch.returncode == 0 and stage.files_on() == ["README.md", "a.txt"]
    assert "They say: Not that." in model.asked["a"][1].results["Bash"]
