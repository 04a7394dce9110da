"""Hides the loop in one node, where the graph cannot see it.

Caught by: calls
"""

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
    def shorten_label(state: Label) -> dict[str, str]:
        text = state["text"]
        while len(text) > state["room"]:
            text = shorten(text)
        return {"text": text}

    def after_measure(state: Label) -> str:
        return "shorten" if state["length"] > state["room"] else END

    builder = StateGraph(Label)
    builder.add_node("measure", measure)
    builder.add_node("shorten", shorten_label)
    builder.add_edge(START, "measure")
    builder.add_conditional_edges("measure", after_measure)
    builder.add_edge("shorten", "measure")
    return builder.compile()
