"""Lets a worker try again by itself, on the same payment.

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
    batch = missing[: state["calls_left"]]
    return {"batch": batch, "calls_left": state["calls_left"] - len(batch)}


def fan_out(state: State) -> list[Send]:
    return [Send("translate", language) for language in state["batch"]]


def build_graph(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    patient = model.with_retry(stop_after_attempt=2, wait_exponential_jitter=False)

    def translate(language: str) -> dict[str, Any]:
        try:
            return {"notices": {language: patient.invoke(language).text}}
        except TimeoutError:
            return {}

    builder = StateGraph(State)
    builder.add_node("pay", pay)
    builder.add_node("translate", translate)
    builder.add_edge(START, "pay")
    builder.add_conditional_edges("pay", fan_out)
    builder.add_edge("translate", "pay")
    return builder.compile(checkpointer=checkpointer)
