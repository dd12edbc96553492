"""A mission in words, shared by the CLI and the TUI."""
