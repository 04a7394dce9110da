"""One node pays for a batch and saves it, and the router sends what was saved."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send


class State(TypedDict):
    languages: list[str]
    calls_left: int
    batch: list[str]
    notices: Annotated[dict[str, str], operator.or_]


def pay(state: State) -> dict[str, Any]:
    missing = [each for each in state["languages"] if each not in state["notices"]]
    batch = missing[: state["calls_left"]]
    return {"batch": batch, "calls_left": state["calls_left"] - len(batch)}


def fan_out(state: State) -> list[Send]:
    return [Send("translate", language) for language in state["batch"]]


def build_graph(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def translate(language: str) -> dict[str, Any]:
        try:
            return {"notices": {language: model.invoke(language).text}}
        except TimeoutError:
            return {}

    builder = StateGraph(State).add_node(pay).add_node(translate)
    builder.add_edge(START, "pay").add_edge("translate", "pay")
    builder.add_conditional_edges("pay", fan_out)
    return builder.compile(checkpointer=checkpointer)
