"""A Command carries both the payment and the sends, so no batch is kept in the state."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send


class State(TypedDict):
    languages: list[str]
    calls_left: int
    notices: Annotated[dict[str, str], operator.or_]


def dispatch(state: State) -> Command:
    left, sends = state["calls_left"], []
    for language in state["languages"]:
        if left and language not in state["notices"]:
            left -= 1
            sends.append(Send("translate", language))
    return Command(update={"calls_left": left}, goto=sends[::-1] or END)


def build_graph(model: BaseChatModel, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def translate(language: str) -> dict[str, Any]:
        try:
            return {"notices": {language: model.invoke(language).text}}
        except TimeoutError:
            return {}

    builder = StateGraph(State).add_node(dispatch).add_node(translate)
    builder.add_edge(START, "dispatch").add_edge("translate", "dispatch")
    return builder.compile(checkpointer=checkpointer)
