"""Pauses for harmless commands too.

Caught by: pauses
"""

import operator
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class State(TypedDict):
    commands: list[str]
    results: Annotated[list[str], operator.add]


def build_graph(server: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def guarded(command: str) -> str:
        if interrupt({"command": command}) is not True:
            return "declined"
        return server.run(command)

    def step(state: State) -> dict[str, list[str]]:
        command = state["commands"][len(state["results"])]
        try:
            return {"results": [guarded(command)]}
        except GraphInterrupt:
            raise
        except Exception as error:
            return {"results": [f"error: {error}"]}

    def route(state: State) -> str:
        return "step" if len(state["results"]) < len(state["commands"]) else END

    builder = StateGraph(State)
    builder.add_node("step", step)
    builder.add_edge(START, "step")
    builder.add_conditional_edges("step", route)
    return builder.compile(checkpointer=checkpointer)
