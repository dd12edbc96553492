from kanban.plugins import Plugin


class OrchestratorPlugin(Plugin):
    pass
