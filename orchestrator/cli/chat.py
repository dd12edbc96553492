"""`chat` and `answer`."""

import click

from kanban.cli.toolkit import completion
from kanban.cli.toolkit.context import Place, examples, interactive, show, tell
from kanban.model.errors import UserError
from orchestrator.base.i18n import _
from orchestrator.cli.command import MissionCommand, detached, name_argument, name_option
from orchestrator.cli.terminal.printing import plan_text, task_line
from orchestrator.mission.actions import Action, available
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.service import chatting, finding, steering
from orchestrator.service.handle import Handle


@click.command(
    cls=MissionCommand,
    help=_("Talk to the orchestrator, before or during a mission."),
    epilog=examples("chat", 'chat auth --message "Split the second task and put it on high"'),
)
@name_argument
@click.option("--message", "-m", metavar="TEXT", help=_("Send this, print the answer, and leave."))
@click.pass_obj
def chat(place: Place, name: str | None, message: str | None) -> None:
    if message is None and not interactive():
        raise click.UsageError(_("With no terminal to talk in, give --message TEXT."))
    handle = finding.find(place.store, name)
    if Action.CHAT not in available(handle.mission):
        raise Rejected(Code.NO_ORCHESTRATOR)
    if message is not None:
        return _ask(handle, message)
    from orchestrator.cli.terminal.chat_prompt import ChatPrompt

    return ChatPrompt(handle).run()


def _ask(handle: Handle, message: str) -> None:
    if notice := handle.mission.brief.notice:
        tell(notice)
    detached()
    reply = chatting.converse(handle, message)
    mission = reply.handle.mission
    paragraphs = [*reply.paragraphs, *([plan_text(mission)] if mission.revision != handle.mission.revision else [])]
    if paragraphs:
        show("\n\n".join(paragraphs))
    if reply.failure:
        raise UserError(reply.failure)
    if not paragraphs:
        tell(_("The orchestrator gave no answer in words. See: pupitre status"))


@click.command(
    cls=MissionCommand,
    help=_("Answer the agent that waits on a card. A number picks one of its options."),
    epilog=examples('answer k3v9 "Round to the nearest cent"', "answer k3v9 2"),
)
@click.argument("card", shell_complete=completion.cards)
@click.argument("text")
@name_option
@click.pass_obj
def answer(place: Place, card: str, text: str, name: str | None) -> None:
    handle, task = steering.answer(*finding.find_subject(place.store, card, name), text)
    show(task_line(task, handle.mission))
