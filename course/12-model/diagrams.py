"""The shape of an approval gate, read from a compiled graph. Its nodes are the learner's work."""

from langgraph.graph import END, START, MessagesState, StateGraph

from handrail.authoring import Diagram

builder = StateGraph(MessagesState)
for name in ("model", "person", "tools"):
    builder.add_node(name, lambda state: None)
builder.add_edge(START, "model")
builder.add_conditional_edges(
    "model",
    lambda state: "no calls",
    {"no calls": END, "only safe calls": "tools", "any risky call": "person"},
)
builder.add_conditional_edges("person", lambda state: "all decided", {"all decided": "tools"})
builder.add_edge("tools", "model")

NAMES = {START: "START", END: "END"}

DIAGRAMS = {
    "gate_12": Diagram(
        "A risky call reaches its tool only through a person",
        [
            (NAMES.get(source, source), label or "", NAMES.get(target, target))
            for source, target, label, _ in builder.compile().get_graph().edges
        ],
        places={
            "START": (0.2, 0),
            "model": (1, 0),
            "person": (1, 1.4),
            "tools": (2.6, 1.4),
            "END": (2.6, 0),
        },
        bends={("model", "tools"): -25, ("tools", "model"): -25},
    )
}
