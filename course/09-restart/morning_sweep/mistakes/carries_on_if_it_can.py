"""Prefers the checkpoint where there is one, along with any answer in it.

Caught by: no-decision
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
        fresh = {"run_id": run_id, "phase": "ACTIVE"}
        graph.invoke(None if graph.get_state(config).next else fresh, config)
    return engine.load(run_id).phase.value
