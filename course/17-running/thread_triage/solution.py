"""Reads the tasks of the newest checkpoint: first each result, then errors, then questions."""

from langgraph.graph.state import CompiledStateGraph


def diagnose(graph: CompiledStateGraph, thread_id: str) -> tuple[str, list[str]]:
    config = {"configurable": {"thread_id": thread_id}}
    snapshot = graph.get_state(config)
    if snapshot.created_at is None:
        return "unknown", []
    open_tasks = [task for task in snapshot.tasks if task.result is None]
    if failed := [task.name for task in open_tasks if task.error is not None]:
        return "failed", sorted(failed)
    if silent := [task.name for task in open_tasks if not task.interrupts]:
        return "cut short", sorted(silent)
    if open_tasks:
        return "waiting", sorted(task.name for task in open_tasks)
    if snapshot.tasks:
        return "cut short", []
    return ("finished" if "outcome" in snapshot.values else "stranded"), []
