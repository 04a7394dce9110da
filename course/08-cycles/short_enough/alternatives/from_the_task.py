"""Measure first, and leave the outcome empty while there is more to try."""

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
        return {"outcome": "gave up" if state["attempts"] >= ceiling else ""}

    builder = StateGraph(State)
    builder.add_node("shorten", shorten)
    builder.add_node("measure", measure)
    builder.add_edge(START, "measure")
    builder.add_conditional_edges("measure", lambda state: END if state["outcome"] else "shorten")
    builder.add_edge("shorten", "measure")
    return builder.compile(checkpointer=checkpointer)
