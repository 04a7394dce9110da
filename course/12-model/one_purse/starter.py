"""Translate in parallel, under one budget. The task is in one_purse.md."""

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
    notices: Annotated[dict[str, str], operator.or_]


def fan_out(state: State) -> list[Send]:
    # TODO: nothing pays for these, and nothing tries again.
    return [Send("translate", language) for language in state["languages"]]


def build_graph(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def translate(language: str) -> dict[str, Any]:
        return {"notices": {language: model.invoke(language).text}}

    builder = StateGraph(State)
    builder.add_node("translate", translate)
    builder.add_conditional_edges(START, fan_out)
    return builder.compile(checkpointer=checkpointer)
