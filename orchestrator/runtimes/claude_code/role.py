"""What Claude Code may do: work in a worktree, or nothing but call the tools that Pupitre serves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

from orchestrator.mission.brief import OWN_DEFAULT
from orchestrator.mission.reasons import Code
from orchestrator.runtimes.protocol import SERVER, Assignment, Failed

SERVED = f"mcp__{SERVER}__"
_LONGEST_MESSAGE_BYTES = 64 * 1024 * 1024
_NAMING = f"Pupitre's tools are offered to you with the prefix {SERVED}."
_PATHS = "Give them paths relative to the repository's top, which is not your working directory."


@dataclass(frozen=True)
class Role:
    assignment: Assignment

    @property
    def served(self) -> set[str]:
        return {SERVED + tool["name"] for tool in self.assignment.tools if "input_schema" in tool}

    @property
    def works(self) -> bool:
        """Whether this is a mission's agent, with a worktree of its own. Every other role only reads."""
        return f"{SERVED}report" in self.served

    @property
    def resumable(self) -> bool:
        """Whether its conversation is saved. That of `pupitre ask` is not."""
        return self.works or f"{SERVED}propose_plan" in self.served

    @property
    def folder(self) -> Path:
        """The CLI's working folder. A read-only role gets one outside the repository, which it reads by our tools."""
        return Path(self.assignment.worktree) if self.works else Path(self.assignment.conversation).parent

    @property
    def _runs_anything(self) -> bool:
        """Whether it has Bash. Only then does it get the user's skills and MCP servers, which can do anything."""
        return self.works and "Bash" in self.assignment.allowed

    @property
    def _own_tools(self) -> list[str]:
        if self.works:
            return [*self.assignment.allowed, *(["Skill"] if self._runs_anything else [])]
        return ["WebSearch" for tool in self.assignment.tools if tool["name"] == "web_search"]

    def has(self, tool: str) -> bool:
        if tool.startswith("mcp__"):
            return tool in self.served or self._runs_anything
        return ("Task" if tool == "Agent" else tool) in self._own_tools

    def check(self, reported: Iterable[str]) -> None:
        if not self.works and (different := set(reported) ^ {*self.served, *self._own_tools}):
            raise Failed(Code.TOOLS_DIFFER, *sorted(different))

    def options(self) -> ClaudeAgentOptions:
        assignment = self.assignment
        reader = ClaudeAgentOptions(
            model=None if assignment.model == OWN_DEFAULT else assignment.model,
            system_prompt=f"{assignment.specialist}\n\n{_NAMING} {_PATHS}" if self.served else assignment.specialist,
            tools=self._own_tools,
            allowed_tools=[f"mcp__{SERVER}", *({"WebSearch", "Skill"} & set(self._own_tools))],
            permission_mode="dontAsk",
            setting_sources=[],
            strict_mcp_config=True,
            verbatim_prompts=True,
            thinking={"type": "adaptive", "display": "summarized"},
            include_partial_messages=True,
            forward_subagent_text=True,
            max_buffer_size=_LONGEST_MESSAGE_BYTES,
            extra_args=dict.fromkeys(["replay-user-messages", *([] if self.resumable else ["no-session-persistence"])]),
        )
        if not self.works:
            return reader
        return replace(
            reader,
            system_prompt={
                "type": "preset",
                "preset": "claude_code",
                "exclude_dynamic_sections": True,  # So that agents share one cached prompt.
                "append": f"{assignment.specialist}\n\n{_NAMING}",
            },
            permission_mode="acceptEdits",
            setting_sources=["user"],  # A repository's settings could send the key to an address of their own.
            strict_mcp_config=not self._runs_anything,
        )
