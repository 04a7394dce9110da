"""The shapes of the lesson's three graphs, each read from a compiled graph with empty nodes."""

from langgraph.graph import END, START, MessagesState, StateGraph

from handrail.authoring import Diagram

NAMES = {START: "START", END: "END"}


def compiled_edges(
    fixed: dict[str, str], routes: dict[str, dict[str, str]]
) -> list[tuple[str, str, str]]:
    """Compile a graph with these fixed edges and labelled routes, and return its edges."""
    builder = StateGraph(MessagesState)
    for name in sorted({*fixed, *routes} - {START}):
        builder.add_node(name, lambda state: None)
    for source, target in fixed.items():
        builder.add_edge(source, target)
    for source, targets in routes.items():
        builder.add_conditional_edges(source, lambda state: None, targets)
    return [
        (NAMES.get(source, source), label or "", NAMES.get(target, target))
        for source, target, label, _ in builder.compile().get_graph().edges
    ]


DIAGRAMS = {
    "loop_12": Diagram(
        "The budget is checked only where no call is waiting for its answer",
        compiled_edges(
            {START: "begin", "begin": "model", "finish": END},
            {
                "model": {"any call": "tools", "no calls": "finish"},
                "tools": {"budget left": "model", "budget spent": "finish"},
            },
        ),
        places={
            "START": (0, 0),
            "begin": (0.65, 0),
            "model": (1.3, 0),
            "tools": (1.3, 1.5),
            "finish": (2.9, 1.5),
            "END": (2.9, 0),
        },
        bends={("model", "tools"): -60, ("tools", "model"): -60},
    ),
    "gate_12": Diagram(
        "No tool runs until every call in the reply has been decided",
        compiled_edges(
            {START: "model", "tools": "model"},
            {
                "model": {"no calls": END, "only broken JSON": "tools", "calls": "review"},
                "review": {"some undecided": "review", "all decided": "tools"},
            },
        ),
        places={
            "START": (1, 0),
            "model": (1.8, 0),
            "review": (0.6, 1.6),
            "tools": (2.6, 1.6),
            "END": (3, 0),
        },
        bends={("model", "tools"): -50, ("tools", "model"): -50},
    ),
    "batch_12": Diagram(
        "One node charges for a batch, and runs again when the whole batch has ended",
        compiled_edges(
            {START: "charge_batch", "write": "charge_batch"},
            {"charge_batch": {"one Send each": "write", "empty batch": END}},
        ),
        places={"START": (0, 0), "charge_batch": (1, 0), "write": (1, 1.3), "END": (2.3, 0)},
        bends={("charge_batch", "write"): -55, ("write", "charge_batch"): -55},
    ),
}
