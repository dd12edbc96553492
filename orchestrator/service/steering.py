"""Steer a mission by hand. Each function starts a runner if there is none."""

from collections.abc import Mapping, Sequence
from itertools import count

import msgspec

from kanban.model.text import slug
from orchestrator.mission import commands as cmd
from orchestrator.mission.brief import Level
from orchestrator.mission.reasons import Code, Rejected
from orchestrator.mission.rules.offline import DEFAULT_MINUTES
from orchestrator.mission.rules.requests import task_with_question
from orchestrator.mission.state import Task
from orchestrator.runner.client import RunnerSilent, end_silent_runner, send
from orchestrator.service.handle import Handle, ask_runner, reread
from orchestrator.tools.mission_tools import ADD_TASKS
from orchestrator.tools.remote_control import Handover


def write(handle: Handle, agent: str, message: str) -> Handle:
    return ask_runner(handle, cmd.Write(agent, message))


def answer(handle: Handle, subject: str, text: str) -> tuple[Handle, Task]:
    """Resume the agent that waits on this card or task. The number of an option stands for that option."""
    task = task_with_question(handle.mission, subject)
    if not text.strip():
        raise Rejected(Code.EMPTY_MESSAGE)
    options = {str(n): option for n, option in enumerate(task.question.options if task.question else (), 1)}
    handle = ask_runner(handle, cmd.Reassign(task.id, note=options.get(text.strip(), text)))
    return handle, handle.mission.tasks[task.id]


def interrupt(handle: Handle, agent: str) -> Handle:
    return ask_runner(handle, cmd.Interrupt(agent))


def approve(handle: Handle, agent: str, request: int) -> Handle:
    return ask_runner(handle, cmd.Approve(agent, request))


def deny(handle: Handle, agent: str, request: int, note: str = "") -> Handle:
    return ask_runner(handle, cmd.Deny(agent, request, note))


def extend(handle: Handle, task: str, minutes: float) -> Handle:
    return ask_runner(handle, cmd.Extend(task, minutes))


def reassign(handle: Handle, task: str, agent: str | None, level: Level | None, note: str | None) -> Handle:
    return ask_runner(handle, cmd.Reassign(task, agent, level, note))


def edit(
    handle: Handle, task: str, *, level: Level | None = None, minutes: float | None = None, owner: str | None = None
) -> Handle:
    return ask_runner(handle, cmd.EditTask(task, level, minutes, owner))


def drop(handle: Handle, task: str) -> Handle:
    return ask_runner(handle, cmd.Drop(task))


def add_tasks(handle: Handle, tasks: list[object]) -> Handle:
    """`tasks` are as the orchestrator would write them, except that a title is enough."""
    return ask_runner(handle, ADD_TASKS.read({"tasks": list(map(_with_defaults, tasks))}))


def add_task(handle: Handle, task: Mapping[str, object]) -> Handle:
    """For a form, which asks for no id: any title gets a free one."""
    stem, taken = slug(str(task["title"]), 24) or "task", reread(handle).mission.tasks
    ids = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return add_tasks(handle, [{"id": next(key for key in ids if key not in taken), **task}])


def _with_defaults(task: object) -> object:
    if not isinstance(task, dict) or not isinstance(title := task.get("title"), str):
        return task
    return {"id": slug(title, 24), "instruction": title, "minutes": DEFAULT_MINUTES, "level": "medium"} | task


def merge(handle: Handle, tasks: Sequence[str] = ()) -> tuple[Handle, list[Task]]:
    """Waits for the checks, and returns the tasks that it tried."""
    outcomes = msgspec.json.decode(send(handle.folder, cmd.Merge(tuple(tasks))))["outcomes"]
    handle = reread(handle)
    return handle, [handle.mission.tasks[outcome["task"]] for outcome in outcomes]


def remote_control(handle: Handle, *, enabled: bool) -> Handover:
    return msgspec.json.decode(send(handle.folder, cmd.RemoteControl(enabled)), type=Handover)


def configure(
    handle: Handle,
    *,
    minutes: float | None = None,
    agents: int | None = None,
    router: bool | None = None,
    max_cost: float | None = None,
    setup: str | None = None,
    check: str | None = None,
) -> Handle:
    return ask_runner(handle, cmd.Configure(minutes, agents, router, max_cost, setup, check))


def resume(handle: Handle, minutes: float | None = None, max_cost: float | None = None) -> Handle:
    return ask_runner(handle, cmd.Resume(minutes, max_cost))


def finish(handle: Handle, summary: str = "") -> Handle:
    return ask_runner(handle, cmd.Finish(summary))


def stop(handle: Handle) -> Handle:
    """A runner that does not answer is ended first. The next one puts the work away, as after any crash."""
    try:
        return ask_runner(handle, cmd.Stop())
    except RunnerSilent:
        end_silent_runner(handle.folder)
        return ask_runner(handle, cmd.Stop())
