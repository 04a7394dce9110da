"""The packing loop and the migration's routes, each read from a compiled graph's own runs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from handrail.authoring import Diagram
from handrail.engine import QUESTION, Engine, ManualClock, always_lookup, decision_for
from langgraph_migration import build_graph


class Packing(TypedDict):
    books: int


def packing_moves(books: int) -> Iterator[tuple[str, str, str]]:
    """Run the loop of part 1, which packs two books to a box."""
    builder = StateGraph(Packing)
    builder.add_node("pack", lambda state: {"books": max(state["books"] - 2, 0)})
    builder.add_node("ship", lambda state: None)
    builder.add_edge(START, "pack").add_edge("ship", END)
    builder.add_conditional_edges("pack", lambda state: "pack" if state["books"] > 0 else "ship")
    visits = [
        (node, f"books = {update['books']}" if update else "")
        for step in builder.compile().stream({"books": books}, stream_mode="updates")
        for node, update in step.items()
    ]
    for (node, label), (following, _) in pairwise([("START", ""), *visits, ("END", "")]):
        yield node, label, following


def moves(engine: Engine, ticks: int = 1, **changes: object) -> Iterator[tuple[str, str, str]]:
    """Run one job to its end. The first answer gets the changes, and any later one is good."""
    graph = build_graph(engine, InMemorySaver())
    config = {"configurable": {"thread_id": "diagram"}}
    engine.start("diagram", QUESTION)
    message: object = {"run_id": "diagram", "phase": "ACTIVE"}
    visits = [("START", "")]
    while message is not None:
        updates, message = list(graph.stream(message, config, stream_mode="updates")), None
        for node, update in (pair for each in updates for pair in each.items()):
            if node == "__interrupt__":
                engine.clock.advance(ticks)
                message, changes = Command(resume=decision_for(update[0].value) | changes), {}
            else:
                visits.append((node, "" if node == "finalize" else update["phase"]))
    for (node, phase), (following, _) in pairwise([*visits, ("END", "")]):
        yield node, phase, following


DIAGRAMS = {
    "packing_07": Diagram(
        "The packing graph, with the number of books that leads along each edge",
        packing_moves(5),
        places={"START": (0.3, 0), "pack": (1, 0), "ship": (2, 0), "END": (2.7, 0)},
    ),
    "routes_07": Diagram(
        "The four nodes, and the phase that leads along each edge",
        [
            *moves(Engine(clock=ManualClock(5)), revision=0),
            *moves(Engine(), approve=False),
            *moves(Engine(), ticks=99),
            *moves(Engine(planner=always_lookup)),
            *moves(Engine(tools={"lookup": lambda topic: None})),
        ],
        places={
            "START": (0.3, 0),
            "plan": (1, 0),
            "invoke": (1, 1.5),
            "review": (2.2, 0),
            "finalize": (3.2, 0),
            "END": (2.2, 1.5),
        },
        bends={("plan", "invoke"): 40, ("invoke", "plan"): 40},
    ),
}
