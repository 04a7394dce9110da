"""Routes from inside the measuring node."""

from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command


class State(TypedDict, total=False):
    text: str
    attempts: int
    outcome: str


def build_graph(editor: Any, ceiling: int, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def shorten(state: State) -> State:
        return {"text": editor.shorten(state["text"]), "attempts": state["attempts"] + 1}

    def measure(state: State) -> Command:
        if editor.fits(state["text"]):
            return Command(update={"outcome": "fits"})
        if state["attempts"] >= ceiling:
            return Command(update={"outcome": "gave up"})
        return Command(goto="shorten")

    builder = StateGraph(State)
    builder.add_node("shorten", shorten)
    builder.add_node("measure", measure)
    builder.add_edge(START, "measure")
    builder.add_edge("shorten", "measure")
    return builder.compile(checkpointer=checkpointer)
