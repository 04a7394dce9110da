"""The subgraph is a node itself, with a state of its own that has no log."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class State(TypedDict):
    product: str
    slot: str
    text: str
    approved: bool
    log: Annotated[list[str], operator.add]


class Copy(TypedDict):
    product: str
    text: str
    approved: bool


def build_graph(
    model: BaseChatModel, paper: Any, checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    def write(state: Copy) -> dict[str, Any]:
        try:
            return {"text": model.invoke(state["product"]).text}
        except TimeoutError:
            return {}

    def sign(state: Copy) -> dict[str, Any]:
        return {"approved": "text" in state and interrupt(state["text"]) is True}

    def book(state: State) -> dict[str, Any]:
        return {"slot": paper.book(), "log": ["booked"]}

    def finish(state: State) -> dict[str, Any]:
        written = ["written"] if "text" in state else []
        if not state["approved"]:
            paper.release(state["slot"])
            return {"log": [*written, "released"]}
        paper.publish(slot=state["slot"], text=state["text"])
        return {"log": [*written, "published"]}

    desk = StateGraph(Copy).add_sequence([write, sign]).add_edge(START, "write").compile()
    builder = StateGraph(State).add_sequence([book, ("desk", desk), finish])
    return builder.add_edge(START, "book").compile(checkpointer=checkpointer)
