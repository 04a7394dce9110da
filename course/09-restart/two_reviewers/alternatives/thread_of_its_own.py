"""Uses a thread that nobody else knows, so that no other process can move its pause."""

from dataclasses import asdict
from uuid import uuid4

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": uuid4().hex}}
    fresh = {"run_id": run_id, "phase": "ACTIVE"}
    if "__interrupt__" in graph.invoke(fresh, config, durability="sync"):
        graph.invoke(Command(resume=decision), config, durability="sync")
    job = engine.load(run_id)
    if job.phase is Phase.REVIEW:
        return "stale"
    if job.phase is Phase.APPROVED:
        graph.invoke(fresh, config, durability="sync")
    return "won" if job.decision and asdict(job.decision) == decision else "lost"
