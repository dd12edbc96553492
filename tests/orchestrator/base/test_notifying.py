from orchestrator.base.config import Config
from orchestrator.base.notifying import notify
from tests.orchestrator.stage import wait_for


def test_a_notifier_that_cannot_start_stops_nothing(tmp_path, monkeypatch):
    for name in ("notify-send", "osascript"):
        (tmp_path / name).write_text("#!/no/such/interpreter\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "sh").symlink_to("/bin/sh")
    told = tmp_path / "told"
    notify(Config(desktop_notifications=True, notify_command=f'echo "$2" > "{told}"'), "Title", "News")
    assert wait_for(lambda: told.exists() and told.read_text()) == "News\n"
