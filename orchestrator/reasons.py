"""The core's reasons, in the user's language."""

from functools import cache

from kanban.errors import Refusal
from kanban.i18n import language
from orchestrator.config import config_path
from orchestrator.i18n import _
from orchestrator.mission.brief import MAX_AGENTS, MAX_ATTEMPTS, Reason

_NAMES_SHOWN = 12


def explain(reason: Reason) -> str:
    names = ", ".join(reason.names[:_NAMES_SHOWN]) + (", …" if len(reason.names) > _NAMES_SHOWN else "")
    template = _templates(language()).get(reason.code, "{code}: {detail}")
    return template.format(
        code=reason.code,
        names=names or "-",
        detail=reason.detail,
        config=config_path() if "{config}" in template else "",
        max_agents=MAX_AGENTS,
        max_attempts=MAX_ATTEMPTS,
    )


def refusal(reason: Reason) -> Refusal:
    return Refusal(explain(reason))


@cache
def _templates(_language: str) -> dict[str, str]:
    return (
        _of_tasks()
        | _of_missions()
        | _of_planning()
        | _of_steering()
        | _of_results()
        | _of_models()
        | _of_git()
        | _of_news()
    )


def _of_tasks() -> dict[str, str]:
    return {
        "needs": _("Waits for {names}."),
        "no_free_agent": _("Waits for a free agent."),
        "owner_busy": _("Waits for {names}, who is on another task."),
        "handover": _("Waits for {names} to hand it over."),
        "mission_paused": _("Waits for the mission to resume."),
        "need_failed": _("Needs {names}, which failed or was dropped."),
        "awaits_approval": _("Waits for your approval: {detail}"),
        "paused_by_user": _("Paused by the user."),
        "paused_by_orchestrator": _("Paused by the orchestrator."),
        "reported_blocked": _("The agent is blocked: {detail}"),
        "reported_failed": _("The agent failed: {detail}"),
        "no_report": _("The agent stopped without a report, after two reminders."),
        "not_ready": _("The agent was not ready after {detail} s, so the task was not sent."),
        "no_changes": _("No changes: the agent reported done without a commit."),
        "no_changes_uncommitted": _("No changes were committed. Saved under refs/pupitre, and not merged: {names}."),
        "uncommitted": _("Left uncommitted, saved under refs/pupitre, and not merged: {names}."),
        "conflict": _("Conflicts with the mission branch in {names}."),
        "check_failed": _("The check fails once this is merged:\n{detail}"),
        "check_failed_before": _(
            "The check already fails without this task, on commit {names}. No agent is to blame:\n{detail}"
        ),
        "final_check_failed": _("The final check fails on the mission branch:\n{detail}"),
        "review_rejected": _("The reviewer did not accept it: {detail}"),
        "review_failed": _("It could not be reviewed. {detail}"),
        "no_verdict": _("The reviewer gave no verdict. Merge it again for another review."),
        "repairs_check_failed": _("Sent back: the check failed on its merge."),
        "repairs_review_rejected": _("Sent back by the reviewer."),
        "repairs_conflict": _("Sent back to resolve a conflict."),
        "overlap": _("Waits for {names}, which changes the same files: {detail}."),
        "would_conflict": _("Overlap: it would conflict with {detail} in {names}."),
        "setup_failed": _("The board's setup command failed:\n{detail}"),
        "board_files": _("Not merged, since it changes the board's own files: {names}."),
        "not_merged": _("Reported done, but the mission ended before it was merged."),
        "dropped": _("Dropped by the user."),
        "partly_dropped": _("Partly done: {names} was dropped."),
        "mission_finished": _("The mission finished before this was done."),
        "mission_stopped": _("The mission was stopped before this was done."),
        "internal": _("Pupitre met a fault of its own ({detail}). The mission's runner.log has the details."),
    }


def _of_missions() -> dict[str, str]:
    return {
        "interrupted": _("The runner died. Go on with: pupitre mission resume"),
        "budget_spent": _("The global budget is spent. Raise it with: pupitre mission resume --minutes N"),
        "cost_cap": _("The spending cap is reached, at ${detail}. Raise it with: pupitre mission resume --max-cost N"),
        "bad_cost": _("Give an amount in dollars, or 0 for no cap."),
        "agents_paused": _("Paused: {names}. Go on with: pupitre mission resume"),
        "approval_owed": _("Commands wait for your approval: {names}. Use pupitre mission approve or deny."),
        "needs_user": _("Nothing can go on without you: {names}. Use pupitre mission reassign, drop or finish."),
        "orchestrator_idle": _("The orchestrator did not act when reminded, so the runner merges and finishes."),
        "orchestrator_failed": _("The orchestrator failed, so the runner merges and finishes. Cause: {detail}"),
        "head_changed": _("HEAD: {detail}"),
        "refs_changed": _("refs: {names}"),
        "index_changed": _("the index"),
        "stash_changed": _("the stash"),
        "config_changed": _("git config: {names}"),
        "hooks_changed": _("hooks: {names}"),
    }


def _of_planning() -> dict[str, str]:
    return {
        "skipped": "{detail}",
        "broken_card": "{detail}",
        "in_mission": _("It belongs to the mission {detail}, which is under way."),
        "need_not_done": _("It needs {names}, which is neither done nor in this mission."),
        "need_not_in_base": _(
            "It needs {names}, whose work is not in the starting commit. Merge it, or plan with --base {detail}"
        ),
        "need_cycle": _("Its needs form a cycle: {names}."),
        "invalid_plan": "The plan was not accepted. Correct all of this, and call the tool again:\n{detail}",
        "no_plan": _(
            "The orchestrator proposed no plan. Say more on the cards and plan again, or plan offline.{detail}"
        ),
        "no_plan_yet": _("There is no plan yet. Answer the orchestrator with: pupitre chat"),
        "stale_revision": _("Revision {names} was replaced by revision {detail}. Read it, then launch again."),
        "stale_cards": _("These cards changed since the plan was made: {names}. Plan again."),
        "stale_settings": _("These settings changed since the plan was made: {names}. Plan again."),
        "card_taken": _("{names} now belongs to the mission {detail}. Plan again."),
        "name_taken": _("The mission name {detail} is taken, by {names}. Choose another with --name."),
        "too_many_cards": _(
            "That is too much for one mission ({detail} cards). Send a selection, or a smaller column."
        ),
    }


def _of_steering() -> dict[str, str]:
    return {
        "ended": _("This mission has ended. Plan a new one."),
        "not_launched": _("This mission has not been launched. The user does that with: pupitre launch"),
        "already_launched": _("This mission is launched already. See: pupitre status"),
        "user_only": _("Only the user can do that."),
        "no_orchestrator": _("This plan was made offline, so there is no orchestrator. Use: pupitre mission"),
        "unknown_task": _('No single task "{detail}". Choose among: {names}.'),
        "unknown_agent": _('No agent "{detail}" has had a task. The agents are: {names}.'),
        "not_working": _("{names} is not at work. See: pupitre status"),
        "nothing_to_approve": _("No command of {names} waits for your approval. See: pupitre status"),
        "stale_answer": _("{names} waits with another command than number {detail}. Read it with: pupitre status"),
        "no_remote_control": _("Only claude-code has Remote Control, and the agents at work run on {names}."),
        "nobody_to_hand_over": _("No agent is at work, so there is no conversation for Remote Control."),
        "agents_working": _("Still at work: {names}. Wait for their reports, or interrupt them."),
        "merging": _("Being merged: {names}. Wait for the outcome."),
        "task_settled": _("{names} is over, and can no longer be changed."),
        "task_started": _("{names} has started. Reassign it to change its agent or level."),
        "attempt_cap": _("{names} has had {max_attempts} attempts. Only the user can ask for another."),
        "past_global_budget": _("{names} would go past the global budget, which has {detail} min left."),
        "needed_by": _("{detail} is needed by {names}. Drop those first."),
        "last_task": _("That is the plan's only task. To give up the plan, use: pupitre mission stop"),
        "bad_minutes": _("Give a number of minutes above zero."),
        "bad_agents": _("Give a number of agents from 1 to {max_agents}."),
        "too_few_agents": _("More agents than that hold a task: {names}. Wait for their reports."),
        "empty_message": _("The message is empty. Write something first."),
        "bad_input": _("Invalid input: {detail}"),
        "bad_steps": "Declare from 1 to {detail} steps.",
        "unknown_step": "Steps count from 1, and you have declared {detail}.",
        "unread_messages": "A message has just come for you. Read it, act on it, then report again.",
    }


def _of_results() -> dict[str, str]:
    return {
        "awaits_green_light": _("Changes were asked. They wait for the green light: pupitre launch"),
        "nothing_to_revise": _("{names} has no finished result in this mission. Plan it again, or write to its agent."),
        "user_inside": _("The user is at work in the worktree. If that is over: pupitre mission resume"),
        "nothing_to_open": _("{names} has no task under way. Open the mission's worktree: pupitre mission open"),
        "between_tasks": _("{names} is between two tasks. Try again in a moment."),
        "discarded": _("The mission was discarded. {detail}"),
        "kept_worktree": _("{names} could not be saved, so it was kept: {detail}"),
        "would_conflict_home": _("{detail} has moved on, and the mission branch would conflict with it in {names}."),
        "held_elsewhere": _(
            "It was last known in the mission {detail}, launched by {names} in another clone. Ask them, or free it "
            "with: pupitre mission release CARD"
        ),
        "unknown_base": _('"{detail}" is no commit of this repository. Give a branch, a tag or a commit.'),
        "changes_proposed": "The user asked for changes, as a task that waits for their green light: {detail}",
    }


def _of_models() -> dict[str, str]:
    return {
        "no_key": _("No API key. Set ANTHROPIC_API_KEY, or api_key in {config}."),
        "key_refused": _("The API refused the key. Check ANTHROPIC_API_KEY, or api_key in {config}."),
        "quota": _("The API's usage limit is reached ({detail}). Raise it or wait, then try again."),
        "api_unreachable": _("Cannot reach the API at {detail}. Check the network and ANTHROPIC_BASE_URL."),
        "api_down": _("The API keeps failing ({detail}). Try again later."),
        "api_retry": _("API fault, retry {names}: {detail}"),
        "api_backoff": _("Waits for the API to recover: {detail}"),
        "api_refused": _("The API refused the request: {detail}"),
        "unknown_model": _("The API knows no model {names}. Check ANTHROPIC_BASE_URL, and [models] in {config}."),
        "claude_code_login": _("Claude Code has no valid key or login ({detail}). Check ANTHROPIC_API_KEY, or log in."),
        "claude_code_failed": _("Claude Code stopped: {detail}"),
        "claude_code_silent": _("Claude Code was not ready after {detail} s, so nothing was sent. Try again."),
        "tools_unserved": _("Claude Code did not connect to Pupitre's tools ({detail}). Check its MCP policy."),
        "tools_differ": _(
            "Claude Code was not started: it must only read here, and its tools differ from those expected by "
            "{names}. Check its command and managed settings, or use the builtin runtime."
        ),
        "model_refused": _("The model declined to go on. Reword the task."),
        "model_stuck": _("The model's answers keep being cut short ({detail}). Split the task."),
        "conversation_damaged": _(
            "{detail}: this conversation is damaged. Move the file away to start a new one, and try again."
        ),
        "context_full": _("The conversation no longer fits the model's context. Split the task."),
    }


def _of_git() -> dict[str, str]:
    return {
        "git_missing": _("A mission needs git, which is not installed. Install git 2.38 or newer."),
        "git_too_old": _("A mission needs git 2.38 or newer, and this is {detail}. Upgrade git."),
        "no_repository": _("A mission needs a git repository, and {detail} is not in one. Run git init, then commit."),
        "no_commit": _("A mission starts from a commit, and this repository has none. Commit, then plan again."),
        "pupitre_branch": _("A branch named pupitre blocks mission branches. Rename it: git branch -m pupitre NAME"),
        "unwritable": _(
            "Worktrees go in {detail}, which cannot be written. Create that folder with write access, or plan from "
            "a checkout elsewhere: git worktree add PATH"
        ),
        "foreign_folder": _("{detail} is in the way, and is not this mission's worktree. Move it, then try again."),
        "branch_checked_out": _("{names} is checked out in {detail}. Switch to another branch there, then try again."),
        "mission_worktree_moved": _("{detail} is no longer on {names}. Switch it back, then try again."),
        "mission_worktree_edited": _(
            "The merge would overwrite your edits in {detail}: {names}. Commit or undo them there, then merge again."
        ),
        "nested_repository": _("Not merged, since it adds a git repository inside this one: {names}."),
        "submodule_changed": _("Not merged, since it moves or removes a submodule: {names}. Do that by hand."),
        "lfs_bypassed": _("Not merged, since these belong in git LFS and were committed whole: {names}."),
        "lfs_content_missing": _("Not merged, since these git LFS pointers lead to no content: {names}."),
        "sandbox_off": _("It is turned off in your settings."),
        "sandbox_missing": _("Install the bubblewrap package to get one."),
        "sandbox_macos": _("There is none for macOS. Your settings may name a wrapper command."),
        "sandbox_broken": _("bubblewrap cannot run here ({detail}). Allow it user namespaces to get one."),
        "kept_in_use": _("its mission has not ended."),
        "kept_foreign": _("it is not a worktree that Pupitre made."),
        "kept_changes": _("it holds uncommitted changes: {names}."),
        "kept_unmerged": _("{names} is not merged yet."),
        "worktree_deleted": _("{detail} was deleted. Try again, and it is made anew from its commits."),
        "system": "{detail}",
        "workspace": _("git could not go on: {detail}"),
    }


def _of_news() -> dict[str, str]:
    """What only the orchestrator is told, in the language of its prompt."""
    return {
        "launched": "The user gave the green light. The queue now starts tasks by itself.",
        "reported_done": "The agent reported done.",
        "merged": "Merged into the mission branch.",
        "over_budget": "It has used its minutes and is still working. Decide: write, extend, interrupt or reassign.",
        "looping": "Its agent keeps repeating the same calls ({names}) with the same results, and is still working. "
        "Look with read_output, then write, interrupt, reassign or let it be.",
        "twice_budget": "It has used twice its minutes. The user has been notified.",
        "global_budget_spent": "The global budget is spent, so no more tasks start. Once those at work have "
        "reported, merge what is done and finish.",
        "merge_owed": "Reported done, and neither merged nor sent back: {names}. Call merge, or reassign.",
        "finish_owed": "No task is left. Call finish, with your summary.",
        "plan_owed": "You have proposed no plan. Call propose_plan now, or ask the user a question.",
        "card_moved": "The user moved card {names} to the column {detail}. It stays there, and its tasks go on.",
        "edited_by_user": "The user edited or dropped this task by hand. Keep that change in any new plan.",
        "settings_changed": "The user changed the mission's settings. The mission tool has them.",
        "tasks_added": "The user added tasks: {names}.",
        "user_wrote": "The user wrote to its agent: {detail}",
        "extended": "The user gave it {detail} more minutes.",
        "sent_back_by_user": "The user sent it back. {detail}",
    }
