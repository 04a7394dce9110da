"""The walls lab: a two-worker graph on real git, inside limits that it cannot change.

    launcher/   outside: the lock, the caps, the walls round git, the heartbeat and the queue
    graph/      inside: architect, gate, engineer, gate and commit, on LangGraph

The launcher starts the graph as a process and imports none of it. Each name below is imported on
first use, so importing this package needs neither LangGraph nor POSIX, and is quick for a worker.
"""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "create_lab": "handrail.labs.walls.create",
    "Lab": "handrail.labs.walls.folder",
    "LabError": "handrail.labs.walls.folder",
    "GateFailed": "handrail.labs.walls.graph.gates",
    "require_finished": "handrail.labs.walls.graph.gates",
    "ROUTES": "handrail.labs.walls.graph.nodes",
    "Nodes": "handrail.labs.walls.graph.nodes",
    "build_graph": "handrail.labs.walls.graph.nodes",
    "open_launcher": "handrail.labs.walls.launcher.launch",
    "graph_in": "handrail.labs.walls.launcher.supervise",
    "enclose": "handrail.labs.walls.prompts",
    "request_in": "handrail.labs.walls.prompts",
    "SCENARIOS": "handrail.labs.walls.scenarios",
    "Caps": "handrail.labs.walls.settings",
    "graph_python": "handrail.runner.interpreter",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
