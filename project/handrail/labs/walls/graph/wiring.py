"""Architect, gate, engineer, gate, commit, and round again."""

from collections.abc import Callable, Hashable
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph

from handrail.labs.walls.git import GitError
from handrail.labs.walls.graph.gates import Shut
from handrail.labs.walls.graph.nodes import Nodes, Progress

ROUTES: dict[str, dict[Hashable, str]] = {
    "task_gate": {"pass": "engineer", "ask again": "task_gate", "complete": END, "stop": END},
    "result_gate": {"pass": "commit", "ask again": "result_gate", "stop": END},
    "commit": {"pass": "architect", "stop": END},
}


def build_graph(nodes: Nodes, checkpointer: BaseCheckpointSaver[Any] | None) -> Any:
    builder = StateGraph(Progress)
    builder.add_node("architect", nodes.architect)
    builder.add_node("engineer", nodes.engineer)
    builder.add_edge(START, "architect")
    builder.add_edge("architect", "task_gate")
    builder.add_edge("engineer", "result_gate")
    for name, routes in ROUTES.items():
        builder.add_node(name, _stopping(getattr(nodes, name)))
        builder.add_conditional_edges(name, lambda state: state["verdict"], routes)
    return builder.compile(checkpointer=checkpointer)


def _stopping(node: Callable[[Progress], Progress]) -> Any:
    """A shut gate is an outcome with a reason, and no crash to be resumed from."""

    def run(state: Progress) -> Progress:
        try:
            return node(state)
        except (Shut, GitError) as why:
            return {"verdict": "stop", "reason": str(why)}

    return run
