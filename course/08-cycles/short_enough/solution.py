"""Shorten a subtitle until it fits, or until the attempts are spent."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict, total=False):
    text: str
    attempts: int
    outcome: str


def build_graph(editor: Any, ceiling: int, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def shorten(state: State) -> State:
        return {"text": editor.shorten(state["text"]), "attempts": state["attempts"] + 1}

    def measure(state: State) -> State:
        if editor.fits(state["text"]):
            return {"outcome": "fits"}
        if state["attempts"] >= ceiling:
            return {"outcome": "gave up"}
        return {}

    def route(state: State) -> str:
        return END if "outcome" in state else "shorten"

    builder = StateGraph(State)
    builder.add_node("shorten", shorten)
    builder.add_node("measure", measure)
    builder.add_edge(START, "measure")
    builder.add_edge("shorten", "measure")
    builder.add_conditional_edges("measure", route)
    return builder.compile(checkpointer=checkpointer)
