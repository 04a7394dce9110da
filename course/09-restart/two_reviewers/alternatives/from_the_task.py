"""Read the job, answer if it is settled, and otherwise nudge the graph and read again."""

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from handrail.engine import FINAL, Decision, Engine, Phase


def decide(engine: Engine, graph: CompiledStateGraph, run_id: str, decision: dict) -> str:
    config = {"configurable": {"thread_id": run_id}}
    while True:
        job = engine.load(run_id)
        if job.phase in FINAL:
            return "won" if job.decision == Decision(**decision) else "lost"
        if job.phase == Phase.REVIEW and job.revision > decision["revision"]:
            return "stale"
        result = graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config, durability="sync")
        if "__interrupt__" in result:
            graph.invoke(Command(resume=decision), config, durability="sync")
