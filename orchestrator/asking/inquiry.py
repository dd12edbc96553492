"""Put one question to the specialist that the router picks, or to every linked group."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from kanban.i18n import language
from kanban.model.cards import Card
from kanban.model.errors import UserError
from kanban.storage.public import Store
from orchestrator.asking import routing
from orchestrator.asking.answer import Answer, Listener
from orchestrator.asking.link import AnswerLink
from orchestrator.base.checkouts import top_of
from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.journal.output import Output
from orchestrator.mission.brief import MAX_AGENTS, READ_ONLY_KINDS
from orchestrator.planning.briefing import linked_specialists
from orchestrator.runner.sessions.prompts import question_message, system_prompt
from orchestrator.runtimes.builtin.conversation import Conversation, words_of
from orchestrator.runtimes.builtin.loop import Builtin
from orchestrator.runtimes.catalogue import lacking, open_runtime, program_named
from orchestrator.runtimes.protocol import Assignment, Failed, RuntimeEvent, Unavailable
from orchestrator.specialists import perimeter
from orchestrator.specialists.roster import conventions, find_specialists, model_of
from orchestrator.specialists.skill_file import Specialist
from orchestrator.tools.registry import Toolbox, reading_tools
from orchestrator.views.reasons import explain, user_error

MOST_CHARACTERS = 20_000
_RETRIES = 3  # Someone is waiting at the screen.


class Inquiry:
    def __init__(self, question: str, card: Card | None, root: Path, config: Config, listener: Listener) -> None:
        if not question.strip():
            raise UserError(_("The question is empty. Say what you want to know."))
        if len(question) > MOST_CHARACTERS:
            raise UserError(_("The question is over {size} characters. Shorten it.").format(size=MOST_CHARACTERS))
        if card and card.problem:
            raise UserError(str(card.problem))
        self._question = question.strip().encode(errors="replace").decode()
        self._card, self._root, self._config, self._listener = card, root, config, listener
        self._roster = find_specialists(root)
        self._builtin = Builtin(config)
        self._retries = min(_RETRIES, config.retries)
        self._seats = asyncio.Semaphore(MAX_AGENTS)

    async def routed(self) -> Answer:
        answer, routes = Answer(), self._roster.choosable

        def show_retries(event: RuntimeEvent) -> None:
            if isinstance(event, Output) and event.kind == "note":
                self._listener(answer, event)

        router, message = self._roster.by_name["router"], question_message(self._question, self._card)
        request = routing.request(
            system_prompt(f"{router.instructions}\n\n{conventions(self._root)[0]}".strip(), language()),
            message,
            routes,
            model_of(router, self._config) or self._config.models.low,
        )
        try:
            if (runtime := self._runtime_of(router)) == "builtin":
                said = words_of((await (await self._builtin.api()).ask(request, show_retries, self._retries)).blocks)
            else:
                link = AnswerLink(choice := Answer(), lambda _answer, _said: None, Toolbox(()), self._root)
                await self._run(runtime, link, routing.system_with_schema(request), message, request["model"])
                said = choice.text
            route = routing.chosen(said, self._question, routes)
            answer.route, answer.reason, answer.reformulated = route.route, route.reason, route.reformulated
            await self._answer(answer, self._roster.by_name[route.route])
        except Failed as failure:
            raise user_error(failure.reason) from None
        return answer

    async def to_all(self, store: Store) -> list[Answer]:
        board = store.board()
        if not (linked := linked_specialists(store, board, self._roster)):
            raise UserError(_("No group is linked. Link one in board.toml, or ask one specialist."))
        reason = _("Every linked group is asked.")
        answers = [Answer(each.name, reason, self._question, group) for group, each in linked.items()]
        work = [
            asyncio.create_task(self._answer(answer, linked[group], board.groups[group].speciality))
            for group, answer in zip(linked, answers, strict=True)
        ]
        try:
            await asyncio.gather(*work)
        except Unavailable as outage:
            if not any(answer.done for answer in answers):
                raise user_error(outage.reason) from None
            for answer in (answer for answer in answers if not answer.done):
                answer.error, answer.done = explain(outage.reason), True
                self._listener(answer, None)
        finally:
            for task in work:
                task.cancel()
        return answers

    async def _answer(self, answer: Answer, specialist: Specialist, speciality: str = "") -> None:
        """Have the specialist answer. A failure is recorded in `answer.error`; only an outage is raised."""
        answer.model = model_of(specialist, self._config) or self._config.models.high
        self._listener(answer, None)
        try:
            async with self._seats:
                await self._converse(answer, specialist, speciality)
        except Unavailable:
            raise
        except Failed as failure:
            answer.error = explain(failure.reason)
        except UserError as refused:
            answer.error = str(refused)
        answer.done = True
        self._listener(answer, None)

    async def _converse(self, answer: Answer, specialist: Specialist, speciality: str) -> None:
        granted, top = perimeter.of_answer(specialist), top_of(self._root)
        on_the_web = perimeter.WEB_SEARCH in granted.tools
        reading = reading_tools(granted.tools)
        toolbox = Toolbox(reading, web_search=on_the_web)
        if reading and not (top and shutil.which("git")):
            message = _(
                "Reading files needs git, and a repository. Install git if need be, and run git init in {path}."
            )
            raise UserError(message.format(path=self._root))
        link = AnswerLink(
            answer, self._listener, toolbox, top or self._root, (specialist.folder,) if specialist.folder else ()
        )
        house_rules, left_out = ("", ()) if on_the_web else conventions(self._root)
        passed_over = (*filter(None, [self._roster.broken.get(specialist.name)]), *left_out)
        for note in (*granted.notes, *(_("Not used: {problem}").format(problem=each) for each in passed_over)):
            link.note(note)
        runtime = self._runtime_of(specialist)
        if (wanted := (specialist.runtime or self._config.runtime).casefold()) != runtime:
            note = _("{name} cannot be kept from writing, so {runtime} answers.")
            link.note(note.format(name=wanted, runtime=runtime))
        instructions = [specialist.prompt, speciality and f"Your group's speciality: {speciality}", house_rules]
        system = system_prompt("\n\n".join(filter(None, instructions)), language())
        message = question_message(answer.reformulated, self._card)
        if not await self._run(runtime, link, system, message, answer.model):
            raise UserError(_("The specialist kept calling tools without answering. Ask something narrower."))
        if not answer.text.strip():
            raise UserError(_("The specialist gave no answer. Ask again in other words."))

    def _runtime_of(self, specialist: Specialist) -> str:
        """The specialist's runtime, else the user's, if it can be made read-only; else builtin."""
        names = ((specialist.runtime or "").casefold(), self._config.runtime.casefold())
        return next((name for name in names if name in READ_ONLY_KINDS), "builtin")

    async def _run(self, runtime: str, link: AnswerLink, system: str, message: str, model: str) -> bool:
        """Run one conversation. False if the model was stopped before the end of its answer."""
        with TemporaryDirectory(prefix="pupitre-ask-") as folder:
            conversation = Path(folder, "conversation.jsonl")
            assignment = Assignment(
                specialist=system,
                instruction=message,
                model=model,
                level="high",
                tools=link.toolbox.definitions,
                worktree=str(link.folder),
                conversation=str(conversation),
                retries=self._retries,
            )
            if runtime != "builtin":
                program = program_named(runtime, self._config)
                if missing := lacking(runtime, program):
                    raise UserError(missing)
                await (await asyncio.to_thread(open_runtime, program, self._config)).run(assignment, link)
                return not link.closed
            await self._builtin.run(assignment, link)
            link.take_citations(held := Conversation(conversation))
            return not held.awaits_model
