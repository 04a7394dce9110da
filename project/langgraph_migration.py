"""The Engine's contract on LangGraph. Run this file to watch one job go through the graph.

The graph decides nothing. Each node makes one Engine call and reports the phase that came of
it, and one router follows that phase. The job itself stays in the Engine's store.
"""

from collections.abc import Hashable
from contextlib import suppress
from pprint import pformat
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from handrail.engine import QUESTION, Engine, ManualClock, Phase, Refused, decision_for
from handrail.testing import tracing_off


class State(TypedDict):
    run_id: str
    phase: str


# After a crash the checkpoint can lag the Engine, so every node needs every one of these routes.
ROUTES: dict[Hashable, str] = {
    "ACTIVE": "plan",
    "RESERVED": "invoke",
    "REVIEW": "review",
    "APPROVED": "finalize",
    "REJECTED": END,
    "FINALIZED": END,
    "STOPPED": END,
}


def build_graph(
    engine: Engine, checkpointer: BaseCheckpointSaver[Any]
) -> CompiledStateGraph[State]:
    """Start a job on the Engine, then invoke this graph with its run_id and the phase "ACTIVE"."""

    def plan(state: State) -> dict[str, str]:
        return {"phase": engine.plan(state["run_id"]).phase.value}

    def invoke(state: State) -> dict[str, str]:
        return {"phase": engine.invoke(state["run_id"]).phase.value}

    def review(state: State) -> dict[str, str]:
        run_id = state["run_id"]
        if engine.load(run_id).phase is Phase.REVIEW:
            # If this node raised, LangGraph would keep the refused answer and deliver it in
            # place of every later one. A job left in REVIEW comes back here and asks again.
            with suppress(Refused):
                # A resumed node starts over, so everything before interrupt() only reads.
                answer = interrupt(engine.review_request(run_id))
                engine.review(run_id, answer)
        return {"phase": engine.load(run_id).phase.value}

    def finalize(state: State) -> dict[str, str]:
        return {"phase": engine.finalize(state["run_id"]).phase.value}

    def phase_of(state: State) -> str:
        return state["phase"]

    builder = StateGraph(State)
    builder.add_node("plan", plan)
    builder.add_node("invoke", invoke)
    builder.add_node("review", review)
    builder.add_node("finalize", finalize)
    builder.add_edge(START, "plan")
    for node in ("plan", "invoke", "review"):
        builder.add_conditional_edges(node, phase_of, ROUTES)
    builder.add_edge("finalize", END)
    return builder.compile(checkpointer=checkpointer)


def main() -> None:
    tracing_off()
    clock = ManualClock(5)
    engine = Engine(clock=clock)
    graph = build_graph(engine, InMemorySaver())
    config: RunnableConfig = {"configurable": {"thread_id": "demo-thread"}, "recursion_limit": 64}

    job = engine.start("demo", QUESTION)
    print(f"question  {job.question}")
    graph.invoke({"run_id": job.run_id, "phase": "ACTIVE"}, config)

    paused = graph.get_state(config)
    request = paused.interrupts[0].value
    print(f"paused    at tick {clock.now()}, with the state {paused.values}")
    print(f"next      {paused.next}")
    _show("payload", request)

    clock.advance(1)
    approval = decision_for(request)
    _show("approval", approval)
    graph.invoke(Command(resume=approval), config)

    job = engine.load(job.run_id)
    print(f"phase     {job.phase}, after {job.tool_calls} tool call")
    _show("receipt", job.receipt)
    print("This was a simulation: LangGraph ran, no model ran, and nothing was sent.")


def _show(label: str, value: object) -> None:
    text = pformat(value, width=100, sort_dicts=False)
    print(f"{label:<10}" + text.replace("\n", "\n" + " " * 10))


if __name__ == "__main__":
    main()
