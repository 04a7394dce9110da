"""The walls lab: a two-worker graph on real git, inside limits that it cannot change.

    launcher/   outside: the lock, the caps, the walls round git, the heartbeat and the queue
    graph/      inside: architect, gate, engineer, gate and commit, on LangGraph

The launcher starts the graph as a process and imports none of it. Each name below is imported on
first use, so importing this package needs no LangGraph, and is quick for a worker.
"""

from importlib import import_module
from typing import Any

_NAMES_IN = {
    "labs.walls.create": ["create_lab"],
    "labs.walls.folder": ["Lab", "LabError"],
    "labs.walls.graph.gates": ["GateFailed", "require_finished"],
    "labs.walls.graph.nodes": ["ROUTES", "Nodes", "build_graph"],
    "labs.walls.launcher.launch": ["open_launcher"],
    "labs.walls.launcher.supervise": ["graph_in"],
    "labs.walls.prompts": ["enclose", "request_in"],
    "labs.walls.scenarios": ["SCENARIOS"],
    "labs.walls.settings": ["Caps"],
    "runner.interpreter": ["graph_python"],
}
_MODULE_OF = {name: f"handrail.{module}" for module, names in _NAMES_IN.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
