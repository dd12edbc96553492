"""Specialists: a SKILL.md each, found in the repository, the user's folder and ours."""

from orchestrator.specialists.roster import contract, load_specialists

__all__ = ["contract", "load_specialists"]
