"""Any Agent Client Protocol agent as a worker."""

from orchestrator.runtimes.acp.runtime import Acp

__all__ = ["Acp"]
