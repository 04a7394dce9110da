"""The lesson's first graph, drawn from the moves of a real run."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from handrail.authoring import Diagram


class State(TypedDict):
    attempts: int


def moves() -> Iterator[tuple[str, str, str]]:
    builder = StateGraph(State)
    builder.add_node("write", lambda state: {"attempts": state["attempts"] + 1})
    builder.add_node("review", lambda state: state)
    builder.add_edge(START, "write").add_edge("write", "review")
    builder.add_conditional_edges("review", lambda s: END if s["attempts"] >= 3 else "write")
    visits = [("START", "")]
    for update in builder.compile().stream({"attempts": 0}, stream_mode="updates"):
        for node, state in update.items():
            visits.append((node, f"attempts = {state['attempts']}" if node == "review" else ""))
    for (node, label), (following, _) in pairwise([*visits, ("END", "")]):
        yield node, label, following


DIAGRAMS = {
    "cycle_08": Diagram(
        "The write and review cycle, with the attempts that lead along each edge",
        moves(),
        places={"START": (0.3, 0), "write": (1, 0), "review": (2.1, 0), "END": (3.2, 0)},
        bends={("write", "review"): 36, ("review", "write"): 36},
    )
}
