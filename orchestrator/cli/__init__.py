"""The orchestrator's subcommands of `pupitre`."""
