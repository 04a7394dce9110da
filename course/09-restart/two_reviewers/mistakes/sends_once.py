"""Sends the decision once, and takes a job that still waits for a revised one.

Caught by: delivered
"""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Decision, Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    fresh = {"run_id": run_id, "phase": "ACTIVE"}
    if "__interrupt__" in graph.invoke(fresh, config):
        graph.invoke(Command(resume=decision), config)
    job = engine.load(run_id)
    if job.phase is Phase.REVIEW:
        return "stale"
    graph.invoke(fresh, config)
    return "won" if job.decision == Decision(**decision) else "lost"
