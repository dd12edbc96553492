"""The runtimes that need no definition in the user's settings."""

from orchestrator.mission.brief import Program

PRESETS = {
    "builtin": Program("builtin"),
    "claude-code": Program("claude-code"),
    "opencode": Program("acp", ("opencode", "acp"), ("~/.local/share/opencode", "~/.local/state/opencode")),
    "gemini": Program("acp", ("gemini", "--acp"), ("~/.gemini",)),
    "codex": Program("acp", ("codex-acp",), ("~/.codex",)),
}
INSTALL = {
    "opencode": "npm install --global opencode-ai",
    "gemini": "npm install --global @google/gemini-cli",
    "codex-acp": "npm install --global @zed-industries/codex-acp",
}
