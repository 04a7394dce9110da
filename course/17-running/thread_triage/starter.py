"""Say where a thread stands, without running it. The task is in thread_triage.md."""

from langgraph.graph.state import CompiledStateGraph


def diagnose(graph: CompiledStateGraph, thread_id: str) -> tuple[str, list[str]]:
    snapshot = graph.get_state({"configurable": {"thread_id": thread_id}})
    # TODO: each of these tests is right for some threads, and wrong for others.
    if not snapshot.values:
        return "unknown", []
    if not snapshot.next:
        return "finished", []
    if snapshot.interrupts:
        return "waiting", sorted(snapshot.next)
    return "failed", sorted(snapshot.next)
