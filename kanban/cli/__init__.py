"""The `pupitre` command and the board's subcommands."""
