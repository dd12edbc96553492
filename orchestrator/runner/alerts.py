"""The few events that deserve the user's attention wherever they are."""

import shutil
import subprocess
import sys
import threading

from kanban.text import one_line
from orchestrator.i18n import _
from orchestrator.mission import events as ev
from orchestrator.mission.brief import Reason
from orchestrator.mission.state import Mission
from orchestrator.reasons import explain


def alert_for(event: ev.Event, mission: Mission) -> str | None:
    match event:
        case ev.OverBudget(key, 2):
            task = mission.tasks[key]
            return _("{agent} has used twice the budget of: {title}").format(agent=task.agent, title=task.spec.title)
        case ev.ApprovalAsked(key):
            return _("{agent} waits for your approval of a command.").format(agent=mission.tasks[key].agent)
        case ev.Overlapped(key, other, files):
            return f"{mission.tasks[key].spec.title}: {explain(Reason('would_conflict', files, other))}"
        case ev.FinalChecked(failure) if failure:
            return explain(failure)
        case ev.Paused(reason) if reason.code not in ("agents_paused", "user_inside"):
            return explain(reason)
        case ev.Ended(phase="finished", by=by) if by != "user":
            return _("Finished: {branch} is ready for review.").format(branch=mission.branch)
    return None


def notify_desktop(title: str, message: str) -> None:
    """Best effort: a machine with no desktop has neither program. The text goes as arguments, never as script."""
    title, message = one_line(title), one_line(message)
    if sys.platform == "darwin":
        script = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
        command = ["osascript", *(part for line in script for part in ("-e", line)), title, message]
    else:
        escaped = message.replace("&", "&amp;").replace("<", "&lt;").replace("\\", "\\\\")
        command = ["notify-send", "--app-name=Pupitre", "--", title, escaped]
    if shutil.which(command[0]):
        notifier = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        threading.Thread(target=notifier.wait, daemon=True).start()
