"""Keeps the budget by giving up on parallel work.

Caught by: rounds
"""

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
    missing = [language for language in state["languages"] if language not in state["notices"]]
    batch = missing[: min(1, state["calls_left"])]
    return {"batch": batch, "calls_left": state["calls_left"] - len(batch)}


def fan_out(state: State) -> list[Send]:
    return [Send("translate", language) for language in state["batch"]]


def build_graph(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def translate(language: str) -> dict[str, Any]:
        try:
            return {"notices": {language: model.invoke(language).text}}
        except TimeoutError:
            return {}

    builder = StateGraph(State)
    builder.add_node("pay", pay)
    builder.add_node("translate", translate)
    builder.add_edge(START, "pay")
    builder.add_conditional_edges("pay", fan_out)
    builder.add_edge("translate", "pay")
    return builder.compile(checkpointer=checkpointer)
