"""Drops an answer that is not a dict, so the Engine never records the refusal.

Caught by: untouched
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


NODE_FOR = {"ACTIVE": "plan", "RESERVED": "invoke", "REVIEW": "review", "APPROVED": "finalize"}


def follow(state: State) -> str:
    return NODE_FOR.get(state["phase"], END)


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
                if isinstance(answer, dict):
                    engine.review(run_id, answer)
        return {"phase": engine.load(run_id).phase.value}

    def finalize(state: State) -> dict[str, str]:
        return {"phase": engine.finalize(state["run_id"]).phase.value}

    builder = StateGraph(State)
    builder.add_node("plan", plan)
    builder.add_node("invoke", invoke)
    builder.add_node("review", review)
    builder.add_node("finalize", finalize)
    builder.add_edge(START, "plan")
    builder.add_conditional_edges("plan", follow)
    builder.add_conditional_edges("invoke", follow)
    builder.add_conditional_edges("review", follow)
    builder.add_edge("finalize", END)
    return builder.compile(checkpointer=checkpointer)
