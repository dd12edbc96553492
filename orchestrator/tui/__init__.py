"""The orchestrator on the board's screen."""
