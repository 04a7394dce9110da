"""Compares only the verdicts, so two approvals both win.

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
            agrees = job.decision and job.decision.approve == decision["approve"]
            return "won" if agrees else "lost"
        if job.phase is Phase.REVIEW and job.revision != decision["revision"]:
            return "stale"
        if "__interrupt__" in graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config):
            graph.invoke(Command(resume=decision), config)
