"""For each guarantee, a change to the product that breaks it. The checker must notice every one."""

from unittest.mock import patch

from orchestrator.mission.reasons import Code, Reason
from orchestrator.mission.rules import follow_up
from orchestrator.planning import opening
from orchestrator.runner import jobs
from orchestrator.tools import registry


def _branch_while_planning():
    require_room = opening.require_room

    def and_branch(repository, name, others):
        require_room(repository, name, others)
        repository.git("update-ref", "refs/pupitre/early", "HEAD")

    patch.object(opening, "require_room", and_branch).start()


def _orchestrator_writes():
    patch.object(registry, "PLANNING", (*registry.PLANNING, registry.WRITE, registry.EDIT, registry.BASH)).start()


def _merge_into_the_users_branch():
    merge = jobs.merge

    async def and_home(workspace, *arguments, **options):
        commit = await merge(workspace, *arguments, **options)
        workspace.repository.git("update-ref", "refs/heads/main", commit)
        return commit

    patch.object(jobs, "merge", and_home).start()


def _budget_stops_the_agent():
    def stop(decision):
        for task in decision.mission.having("running"):
            if task.since is not None and task.runs == 1 and follow_up.overruns(task, decision.mission):
                decision.set_status(task, "paused", Reason(Code.OVER_BUDGET))

    patch.object(follow_up, "_watch_budgets", stop).start()


def _done_without_a_merge():
    async def pretend(workspace, *_arguments, **_options):
        return workspace.tip()

    patch.object(jobs, "merge", pretend).start()


def _uncommitted_files_are_thrown_away():
    async def head_alone(_worktree, condition):
        return condition.head

    patch("orchestrator.workspace.worktrees.worktree.Worktree.snapshot", head_alone).start()


def _cards_give_no_reason():
    patch("orchestrator.card_sync.projection.why", return_value="").start()


SABOTAGES = {
    "G1": _branch_while_planning,
    "G2": _orchestrator_writes,
    "G3": _merge_into_the_users_branch,
    "G4": _budget_stops_the_agent,
    "G5": _done_without_a_merge,
    "G6": _uncommitted_files_are_thrown_away,
    "G7": _cards_give_no_reason,
}
