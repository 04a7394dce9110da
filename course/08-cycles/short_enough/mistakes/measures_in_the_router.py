"""Asks whether the text fits from shorten's router, before the text is saved.

Caught by: saved
"""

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

    def again(state: State) -> str:
        done = editor.fits(state["text"]) or state["attempts"] >= ceiling
        return "measure" if done else "shorten"

    builder = StateGraph(State)
    builder.add_node("shorten", shorten)
    builder.add_node("measure", measure)
    builder.add_edge(START, "measure")
    builder.add_conditional_edges("shorten", again)
    builder.add_conditional_edges("measure", route)
    return builder.compile(checkpointer=checkpointer)
