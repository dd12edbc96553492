"""The detached process that owns a mission, and how the TUI and the CLI reach it."""
