"""Deletes the thread of an unknown run, which may be the only trace of it.

Caught by: hands-off
"""

from langgraph.graph.state import CompiledStateGraph

from handrail.engine import FINAL, Engine, Refused


def sweep(engine: Engine, graph: CompiledStateGraph, run_ids: list[str]) -> dict[str, str]:
    return {run_id: catch_up(engine, graph, run_id) for run_id in run_ids}


def catch_up(engine: Engine, graph: CompiledStateGraph, run_id: str) -> str:
    try:
        job = engine.load(run_id)
    except Refused:
        graph.checkpointer.delete_thread(run_id)
        return "UNKNOWN"
    config = {"configurable": {"thread_id": run_id}}
    if job.phase not in FINAL:
        graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)
    return engine.load(run_id).phase.value
