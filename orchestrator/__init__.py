"""The orchestrator: a plugin of the board that plans and runs missions. It has no public Python names."""
