"""Ways to run an agent or the orchestrator."""
