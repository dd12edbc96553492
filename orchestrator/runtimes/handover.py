"""What an outside program is told of its task, and what Pupitre keeps in order to tell it again."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from kanban.storage.public import files
from orchestrator.runtimes.protocol import Assignment, Link, Received

BY_COMMAND = """\
`declare_steps`, `step` and `report` are shell commands here:
- pupitre report steps "TITLE" "TITLE"...
- pupitre report step INDEX running|done
- pupitre report done|blocked|failed "SUMMARY" [--check "MANUAL CHECK"]..."""
AFRESH = (
    "# Note\n\nAn earlier conversation on this was dropped, after a model declined to go on. "
    "Work may have been done since the message above: look at the present state with your tools before you act."
)
_AGAIN = (
    "# Note\n\nThis task was started before, and that conversation is gone. "
    "Look at `git status` and `git log` first, and go on from what is there."
)


class _Record(Struct):
    begun: bool = False
    messages: list[str] = []
    unheard: int = 0  # How many of the last messages may not have reached the session.
    session: str | None = None  # Only one that has heard the task.
    cost: float = 0  # The session's, as far as it was counted.


class Handover:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._path = Path(assignment.conversation).with_suffix(".handover")
        self.record = msgspec.json.decode(files.read_if_present(self._path) or b"{}", type=_Record)

    def save(self) -> None:
        files.replace(self._path, msgspec.json.encode(self.record), durable=False)

    def receive(self, link: Link) -> Sequence[str]:
        """The messages that its session has yet to hear, which a crash may have held up."""
        record = self.record
        if messages := tuple(link.messages()):
            record.messages += messages
            record.unheard += len(messages)
            self.save()
            link.emit(Received(len(messages)))
        return record.messages[len(record.messages) - record.unheard :]

    def heard_in(self, session: str) -> None:
        """The program answers, so its session holds all that it was told."""
        if (self.record.session, self.record.unheard) != (session, 0):
            self.record.session, self.record.unheard = session, 0
            self.save()

    def from_the_start(self, link: Link, reporting: str) -> str:
        """The whole prompt, with every message so far, for a program that remembers nothing of the task."""
        self.receive(link)
        parts = [self._assignment.instruction, self._assignment.specialist, f"# Reporting\n\n{reporting}"]
        parts += [_AGAIN] if self.record.begun else []
        parts += [f"# Message\n\n{message}" for message in self.record.messages]
        self.record.begun = True
        self.save()
        return "\n\n".join(parts) + "\n"


def filled(arguments: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Fill in the arguments' `{placeholders}` in one pass, so that a value is never read as a placeholder."""
    return [re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), each) for each in arguments]
