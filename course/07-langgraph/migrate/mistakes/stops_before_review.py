"""Stops before review as well, where the caller is shown nothing.

Caught by: pause
"""

from contextlib import suppress
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt

from handrail.engine import Engine, Phase, Refused


class State(TypedDict):
    run_id: str
    phase: str


NEXT = {"ACTIVE": "plan", "RESERVED": "invoke", "REVIEW": "review", "APPROVED": "finalize"}


def follow(state: State) -> str:
    return NEXT.get(state["phase"], END)


def build_graph(engine: Engine, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def plan(state: State) -> dict[str, str]:
        return {"phase": engine.plan(state["run_id"]).phase.value}

    def invoke(state: State) -> dict[str, str]:
        return {"phase": engine.invoke(state["run_id"]).phase.value}

    def review(state: State) -> dict[str, str]:
        run_id = state["run_id"]
        if engine.load(run_id).phase is Phase.REVIEW:
            answer = interrupt(engine.review_request(run_id))
            with suppress(Refused):
                engine.review(run_id, answer)
        return {"phase": engine.load(run_id).phase.value}

    def finalize(state: State) -> dict[str, str]:
        return {"phase": engine.finalize(state["run_id"]).phase.value}

    builder = StateGraph(State)
    for node in (plan, invoke, review, finalize):
        builder.add_node(node)
        builder.add_conditional_edges(node.__name__, follow)
    builder.add_edge(START, "plan")
    return builder.compile(checkpointer=checkpointer, interrupt_before=["review"])
