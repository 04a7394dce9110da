"""A cycle with a way out. The task is in short_enough.md."""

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
        return {"text": editor.shorten(state["text"])}

    def measure(state: State) -> State:
        return {"outcome": "fits" if editor.fits(state["text"]) else "gave up"}

    builder = StateGraph(State)
    builder.add_node("shorten", shorten)
    builder.add_node("measure", measure)
    # TODO: this is a chain. Make it a cycle, and count the attempts.
    builder.add_edge(START, "shorten")
    builder.add_edge("shorten", "measure")
    builder.add_edge("measure", END)
    return builder.compile(checkpointer=checkpointer)
