"""The lab's graph, read from the compiled graph and its table of routes."""

from handrail.authoring import Diagram
from handrail.labs.walls import ROUTES, Nodes, build_graph

NAMES = {"__start__": "START", "__end__": "END"}

# No node runs, so none needs a run to work on.
graph = build_graph(Nodes(None, None, None, None), checkpointer=None)
edges = [(source, "", target) for source, target in sorted(graph.builder.edges)]
edges += [(node, verdict, to) for node, routes in ROUTES.items() for verdict, to in routes.items()]

DIAGRAMS = {
    "loop_11": Diagram(
        "Two workers, two gates and a commit, and the verdict that leads along each edge",
        [(NAMES.get(source, source), label, NAMES.get(to, to)) for source, label, to in edges],
        places={
            "START": (0.25, 0),
            "architect": (1, 0),
            "task_gate": (2, 0),
            "engineer": (2.95, 2.1),
            "result_gate": (2.05, 2.1),
            "commit": (1, 2.1),
            "END": (1.45, 1.15),
        },
    )
}
