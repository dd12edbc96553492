"""Claude Code's own CLI, driven through claude-agent-sdk."""

from orchestrator.runtimes.claude_code.runtime import ClaudeCode

__all__ = ["ClaudeCode"]
