"""Reports the phase that it found, not the one that it left.

Caught by: truth
"""

from langgraph.graph.state import CompiledStateGraph

from handrail.engine import FINAL, Engine, Refused


def sweep(engine: Engine, graph: CompiledStateGraph, run_ids: list[str]) -> dict[str, str]:
    return {run_id: catch_up(engine, graph, run_id) for run_id in run_ids}


def catch_up(engine: Engine, graph: CompiledStateGraph, run_id: str) -> str:
    try:
        job = engine.load(run_id)
    except Refused:
        return "UNKNOWN"
    config = {"configurable": {"thread_id": run_id}}
    if job.phase not in FINAL:
        graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)
    return job.phase.value
