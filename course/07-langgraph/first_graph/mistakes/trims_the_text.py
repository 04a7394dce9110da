"""Tidies what shorten returns, which the loop does not.

Caught by: result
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
    def cut(state: Label) -> dict[str, str]:
        return {"text": shorten(state["text"]).strip()}

    def too_long(state: Label) -> bool:
        return state["length"] > state["room"]

    builder = StateGraph(Label)
    builder.add_node("measure", measure)
    builder.add_node("shorten", cut)
    builder.add_edge(START, "measure")
    builder.add_conditional_edges("measure", too_long, {True: "shorten", False: END})
    builder.add_edge("shorten", "measure")
    return builder.compile()
