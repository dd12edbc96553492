"""Specialists: a SKILL.md each, found in the repository, the user's folder and ours."""

from orchestrator.specialists.roster import contract

__all__ = ["contract"]
