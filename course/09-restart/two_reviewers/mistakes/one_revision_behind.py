"""Knows a stale decision only by the very next revision, and sends an older one for ever.

Caught by: ends
"""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import FINAL, Decision, Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    while True:
        job = engine.load(run_id)
        if job.phase in FINAL:
            return "won" if job.decision == Decision(**decision) else "lost"
        if job.phase is Phase.REVIEW and job.revision == decision["revision"] + 1:
            return "stale"
        if "__interrupt__" in graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config):
            graph.invoke(Command(resume=decision), config)
