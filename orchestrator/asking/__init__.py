"""Questions: a router picks the specialist, who answers with no worktree and changes nothing."""
