"""Specialists: a SKILL.md each, found in the repository, the user's folder and ours."""
