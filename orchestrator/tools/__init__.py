"""Every tool of the orchestrator, the agents and the user, each defined once."""
