"""Compares only the names, so a decision from the reviewer's other window passes for this one.

Caught by: honest
"""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import FINAL, Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    while True:
        job = engine.load(run_id)
        if job.phase in FINAL:
            mine = job.decision and job.decision.reviewer == decision["reviewer"]
            return "won" if mine else "lost"
        if job.phase is Phase.REVIEW and job.revision != decision["revision"]:
            return "stale"
        if "__interrupt__" in graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config):
            graph.invoke(Command(resume=decision), config)
