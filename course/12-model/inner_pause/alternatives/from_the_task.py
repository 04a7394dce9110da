"""The slot is booked a node earlier, and the desk is handed an empty log."""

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


def build_desk(model: BaseChatModel) -> CompiledStateGraph:
    def write(state: State) -> dict[str, Any]:
        return {"text": model.invoke(state["product"]).text, "log": ["written"]}

    def sign(state: State) -> dict[str, Any]:
        return {"approved": interrupt(state["text"]) is True}

    builder = StateGraph(State).add_sequence([write, sign]).add_edge(START, "write")
    return builder.compile()


def build_graph(
    model: BaseChatModel, paper: Any, checkpointer: BaseCheckpointSaver
) -> CompiledStateGraph:
    desk = build_desk(model)

    def accept(state: State) -> dict[str, Any]:
        return {"slot": paper.book(), "log": ["booked"]}

    def prepare(state: State) -> dict[str, Any]:
        try:
            return desk.invoke({"product": state["product"], "log": []})
        except TimeoutError:
            return {"approved": False}

    def finish(state: State) -> dict[str, Any]:
        if state["approved"]:
            paper.publish(state["slot"], state["text"])
            return {"log": ["published"]}
        paper.release(state["slot"])
        return {"log": ["released"]}

    builder = StateGraph(State).add_sequence([accept, prepare, finish]).add_edge(START, "accept")
    return builder.compile(checkpointer=checkpointer)
