"""Drive the Engine with a graph. The task is in migrate.md."""

from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

from handrail.engine import Engine, Phase, Refused


class State(TypedDict):
    run_id: str
    phase: str


def build_graph(engine: Engine, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def plan(state: State) -> dict[str, str]:
        return {"phase": engine.plan(state["run_id"]).phase.value}

    # TODO: these three do nothing yet.
    def invoke(state: State) -> dict[str, str]:
        return {}

    def review(state: State) -> dict[str, str]:
        return {}

    def finalize(state: State) -> dict[str, str]:
        return {}

    builder = StateGraph(State)
    builder.add_node("plan", plan)
    builder.add_node("invoke", invoke)
    builder.add_node("review", review)
    builder.add_node("finalize", finalize)
    builder.add_edge(START, "plan")
    # TODO: follow the phase, in place of this edge.
    builder.add_edge("plan", END)
    return builder.compile(checkpointer=checkpointer)
