"""Calls any later revision stale, even one that no longer waits.

Caught by: honest
"""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import FINAL, Decision, Engine


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    while True:
        job = engine.load(run_id)
        if job.phase in FINAL:
            return "won" if job.decision == Decision(**decision) else "lost"
        if job.revision != decision["revision"]:
            return "stale"
        if "__interrupt__" in graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config):
            graph.invoke(Command(resume=decision), config)
