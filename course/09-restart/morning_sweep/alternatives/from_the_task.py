"""Send fresh input to every unfinished run, and never read a checkpoint."""

from langgraph.graph.state import CompiledStateGraph

from handrail.engine import FINAL, Engine, Refused


def catch_up(engine: Engine, graph: CompiledStateGraph, run_id: str) -> str:
    try:
        job = engine.load(run_id)
    except Refused:
        return "UNKNOWN"
    if job.phase not in FINAL:
        config = {"configurable": {"thread_id": run_id}}
        graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config, durability="sync")
    return engine.load(run_id).phase.value


def sweep(engine: Engine, graph: CompiledStateGraph, run_ids: list[str]) -> dict[str, str]:
    return {run_id: catch_up(engine, graph, run_id) for run_id in run_ids}
