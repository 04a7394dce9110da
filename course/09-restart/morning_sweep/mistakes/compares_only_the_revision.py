"""Keeps a pause that shows the right revision, though the rest of its request is old.

Caught by: caught-up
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
    shown = [pause.value["revision"] for pause in graph.get_state(config).interrupts]
    if job.phase == "REVIEW" and shown == [job.revision]:
        return "REVIEW"
    if job.phase not in FINAL:
        graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config)
    return engine.load(run_id).phase.value
