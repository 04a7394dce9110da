"""Closes a thread before it deletes it, and finishes whatever an earlier run had closed."""

from datetime import datetime
from typing import Any

from langgraph.graph.state import CompiledStateGraph


def has_expired(graph: CompiledStateGraph, thread_id: str, cutoff: datetime) -> bool:
    snapshot = graph.get_state({"configurable": {"thread_id": thread_id}})
    if "outcome" not in snapshot.values or snapshot.tasks:
        return False
    return datetime.fromisoformat(snapshot.created_at) < cutoff


def sweep(graph: CompiledStateGraph, register: Any, cutoff: datetime) -> None:
    for thread_id, status in register.threads().items():
        if status == "closed" or has_expired(graph, thread_id, cutoff):
            register.mark(thread_id, "closed")
            graph.checkpointer.delete_thread(thread_id)
            register.mark(thread_id, "deleted")
