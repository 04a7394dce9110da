"""Imports that no learner's time limit should pay for."""

import importlib
import sys

from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import no_langgraph
from handrail.runner.verdict import Status, Verdict

_GRAPH_MODULES = ("langgraph.graph", "langgraph.checkpoint.memory", "langgraph.checkpoint.sqlite")


def import_langgraph() -> Verdict | None:
    """Import LangGraph, or return the verdict that every task which needs it must get."""
    tracing_off()
    try:
        for name in _GRAPH_MODULES:
            importlib.import_module(name)
    except ImportError:
        return Verdict(Status.BLOCKED, str(no_langgraph(sys.executable)))
    return None
