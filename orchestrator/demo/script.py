"""The rehearsal's replies. Each is a function of the request alone, so any server can take a conversation up."""

import json
import re
import shlex
import time
from collections.abc import Iterator
from itertools import pairwise

from orchestrator.demo.project import CHECK
from orchestrator.demo.scenarios import LANGUAGES, Scenario, Step, Work, load_scenarios
from orchestrator.i18n import _
from orchestrator.rehearsal.exchange import Asked, Reply, call, reply, text
from orchestrator.rehearsal.rules import Json, blocks_of

_ORCHESTRATOR_SECONDS = 0.4


class DemoScript:
    def __init__(self, speed: float = 1) -> None:
        self._speed = speed
        # Both languages, since a demo may be reopened in the other one.
        self._scenarios = [scenario for language in LANGUAGES for scenario in load_scenarios(language)]

    def __call__(self, asked: Asked) -> Reply:
        if "propose_plan" in asked.tools:
            time.sleep(_ORCHESTRATOR_SECONDS / self._speed)
            return reply(*_orchestrate(asked, self._scenarios))
        work = next((known.work for known in self._scenarios if _is_task_of(known, asked)), None)
        if work is None:
            return reply(call("report", status="blocked", summary=_unknown_work()))
        steps = _steps(work)
        if asked.turn:
            time.sleep(work.seconds / len(steps) / self._speed)
        excuse = [text(_cannot_answer())] if asked.turn and asked.news else []
        return reply(*excuse, *_work(asked, work, steps))


def _unknown_work() -> str:
    return _("This rehearsal has a script only for the demo's To do cards, unedited. Other work needs an API key.")


def _cannot_answer() -> str:
    return _("This is a rehearsal: my replies are scripted, so I cannot act on your message. That needs an API key.")


def _orchestrate(asked: Asked, scenarios: list[Scenario]) -> list[Json]:
    events, user_spoke, _words = asked.news.partition("The user says:\n")
    excuse = [text(_cannot_answer())] if user_spoke else []
    if asked.turn == 0:
        return [*excuse, call("Read", file_path="README.md"), call("Glob", pattern="**/*.py")]
    if "Glob" in asked.results:
        return [*excuse, _plan(asked, scenarios)]
    if '"tasks_left":0' in asked.results.get("merge", "") or '"event":"finish_owed"' in events:
        summary = _("The rehearsal is over. The replies were scripted; the commits, checks and cards are real.")
        return [*excuse, call("finish", summary=summary)]
    if re.search('"event":"(reported_done|merge_owed)"', events):
        return [*excuse, call("merge")]
    return excuse or [text(_("The script has nothing more to do for now."))]


def _plan(asked: Asked, scenarios: list[Scenario]) -> Json:
    facts = next(line for line in asked.opening.split("\n") if line.startswith("{"))
    brief = json.loads(facts)
    cards = {card["id"]: card for card in brief.get("cards", [])}
    groups = [group["name"] for group in brief.get("groups", [])]
    tasks = {
        known.id: {
            "id": known.id,
            "title": known.card["title"],
            "instruction": known.card["description"],
            "cards": [known.id],
            "group": known.work.group if known.work.group in groups else None,
            "level": cards[known.id].get("level") or known.work.level,
            "minutes": cards[known.id].get("minutes") or known.work.minutes,
            "files": known.work.files,
        }
        for known in scenarios
        if known.work and known.id in cards and _is_unedited(cards[known.id], known)
    }
    reasons = {key: _unknown_work() for key in cards if key not in tasks}
    while held := [key for key in tasks if reasons.keys() & set(cards[key].get("needs", []))]:
        for key in held:
            reasons[key] = _("It needs a card that is left out.")
            del tasks[key]
    if not tasks:
        return text(_unknown_work())
    return call(
        "propose_plan",
        summary=_("One task per card, each in its own files. The shop's tests must pass before each merge."),
        tasks=list(tasks.values()),
        skipped=[{"card": key, "reason": reason} for key, reason in reasons.items()],
    )


def _is_unedited(card: Json, scenario: Scenario) -> bool:
    same_words = all(card.get(key, "").strip() == scenario.card[key] for key in ("title", "description"))
    return same_words and not card.get("checklist")


def _is_task_of(scenario: Scenario, asked: Asked) -> bool:
    """An offline plan repeats the title at the top of its instruction."""
    title, description = (re.escape(scenario.card[key]) for key in ("title", "description"))
    return re.match(f"# Task: {title}\n\n({title}\n\n)?{description}\n\n# ", asked.opening) is not None


def _steps(work: Work) -> list[Step]:
    commit = f"git add -- {shlex.join(work.files)} && git commit --message {shlex.quote(work.commit)}"
    return [
        *work.steps,
        Step(_("Run the tests"), ({"tool": "Bash", "command": CHECK},)),
        Step(_("Commit"), ({"tool": "Bash", "command": commit},)),
    ]


def _attempts(asked: Asked) -> Iterator[tuple[int, str | None]]:
    """Each step that this conversation has tried, with its first error."""
    messages = [blocks_of(message) for message in asked.body["messages"]]
    for said, results in pairwise(messages):
        for block in said:
            if block.get("name") == "step" and block["input"]["status"] == "running":
                errors = (blocks_of(result)[0]["text"] for result in results if result.get("is_error"))
                yield block["input"]["index"], next(errors, None)


def _work(asked: Asked, work: Work, steps: list[Step]) -> list[Json]:
    attempts = list(_attempts(asked))
    done = max((index for index, error in attempts if error is None), default=0)
    errors = [error for index, error in attempts if index > done]
    # One error may be only an interruption, so a step is tried twice.
    if errors and len(errors) % 2 == 0 and "report" not in asked.results:
        ending = " ".join([line for line in (errors[-1] or "").splitlines() if line.strip()][-3:])
        summary = _('"{step}" failed, and the script cannot repair it: {error}')
        return [call("report", status="blocked", summary=summary.format(step=steps[done].title, error=ending))]
    if done == len(steps) and "report" in asked.results:
        return [call("report", status="blocked", summary=_cannot_answer())]
    opening = call("step", index=done, status="done") if done else call("declare_steps", steps=[s.title for s in steps])
    if done == len(steps):
        return [opening, call("report", status="done", summary=work.summary, manual_checks=work.manual_checks)]
    calls = (call(each["tool"], **{key: each[key] for key in each if key != "tool"}) for each in steps[done].calls)
    return [opening, call("step", index=done + 1, status="running"), *calls]
