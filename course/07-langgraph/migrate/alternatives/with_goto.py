"""No edges but the first: each node routes for itself with Command."""

from contextlib import suppress
from typing import TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from handrail.engine import Engine, Job, Refused


class State(TypedDict):
    run_id: str
    phase: str


def onward(job: Job) -> Command:
    nodes = {"ACTIVE": "plan", "RESERVED": "invoke", "REVIEW": "review", "APPROVED": "finalize"}
    return Command(update={"phase": str(job.phase)}, goto=nodes.get(job.phase, END))


def build_graph(engine: Engine, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def review(state: State) -> Command:
        with suppress(Refused):
            engine.review(state["run_id"], interrupt(engine.review_request(state["run_id"])))
        return onward(engine.load(state["run_id"]))

    builder = StateGraph(State)
    builder.add_node("plan", lambda state: onward(engine.plan(state["run_id"])))
    builder.add_node("invoke", lambda state: onward(engine.invoke(state["run_id"])))
    builder.add_node("review", review)
    builder.add_node("finalize", lambda state: onward(engine.finalize(state["run_id"])))
    builder.add_edge(START, "plan")
    return builder.compile(checkpointer=checkpointer)
