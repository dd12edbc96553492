"""All that touches git: branches, worktrees, merges and the receipt."""
