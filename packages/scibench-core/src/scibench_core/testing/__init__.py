"""Help for testing plugins: scripted models, and checks that a component keeps its contract."""

from scibench_core.testing.conformance import check_agent, check_task_source
from scibench_core.testing.executor_conformance import check_executor
from scibench_core.testing.models import ScriptedModel, scripted_context
from scibench_core.testing.server import ChatServer, HttpResponse

__all__ = [
    "ChatServer",
    "HttpResponse",
    "ScriptedModel",
    "check_agent",
    "check_executor",
    "check_task_source",
    "scripted_context",
]
