"""Turn a loop into a graph. The task is in first_graph.md."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class Label(TypedDict):
    text: str
    room: int
    length: int


def measure(state: Label) -> dict[str, int]:
    return {"length": len(state["text"])}


def build_graph(shorten: Callable[[str], str]) -> CompiledStateGraph:
    builder = StateGraph(Label)
    builder.add_node("measure", measure)
    builder.add_edge(START, "measure")
    # TODO: add the shorten node, and go there in place of END while the text is too long.
    builder.add_edge("measure", END)
    return builder.compile()
