"""The board. Its public Python names are those of `kanban.plugins`."""
