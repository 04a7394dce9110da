"""measure routes for itself with Command."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


class Label(TypedDict):
    text: str
    room: int
    length: int


def measure(state: Label) -> dict[str, int]:
    return {"length": len(state["text"])}


def build_graph(shorten: Callable[[str], str]) -> CompiledStateGraph:
    def shorten_label(state: Label) -> dict[str, str]:
        return {"text": shorten(state["text"])}

    def measure_and_route(state: Label) -> Command:
        update = measure(state)
        return Command(update=update, goto=END if update["length"] <= state["room"] else "shorten")

    builder = StateGraph(Label)
    builder.add_node("measure", measure_and_route)
    builder.add_node("shorten", shorten_label)
    builder.add_edge(START, "measure")
    builder.add_edge("shorten", "measure")
    return builder.compile()
