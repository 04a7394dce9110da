"""Bring every run up to date after a bad night. The task is in morning_sweep.md."""

from langgraph.graph.state import CompiledStateGraph

from handrail.engine import FINAL, Engine, Phase, Refused


def sweep(engine: Engine, graph: CompiledStateGraph, run_ids: list[str]) -> dict[str, str]:
    phases = {}
    for run_id in run_ids:
        config = {"configurable": {"thread_id": run_id}}
        snapshot = graph.get_state(config)
        if snapshot.next and not snapshot.interrupts:
            graph.invoke(None, config, durability="sync")
        phases[run_id] = graph.get_state(config).values.get("phase", "UNKNOWN")
    return phases
