"""Two narrow handlers, with the pause between them."""

import operator
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class State(TypedDict):
    commands: list[str]
    results: Annotated[list[str], operator.add]


def build_graph(server: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def guarded(command: str) -> str:
        try:
            risky = server.is_risky(command)
        except Exception as error:
            return f"error: {error}"
        if risky and interrupt({"command": command}) is not True:
            return "declined"
        try:
            return server.run(command)
        except Exception as error:
            return f"error: {error}"

    def step(state: State) -> dict[str, list[str]]:
        return {"results": [guarded(state["commands"][len(state["results"])])]}

    def route(state: State) -> str:
        return "step" if len(state["results"]) < len(state["commands"]) else END

    builder = StateGraph(State)
    builder.add_node("step", step)
    builder.add_edge(START, "step")
    builder.add_conditional_edges("step", route)
    return builder.compile(checkpointer=checkpointer)
