"""Delete the threads that have expired, and no others. The task is in nightly_sweep.md."""

from datetime import datetime
from typing import Any

from langgraph.graph.state import CompiledStateGraph


def sweep(graph: CompiledStateGraph, register: Any, cutoff: datetime) -> None:
    for thread_id in register.threads():
        snapshot = graph.get_state({"configurable": {"thread_id": thread_id}})
        # TODO: this deletes too much, and in the wrong order.
        if not snapshot.next:
            graph.checkpointer.delete_thread(thread_id)
            register.mark(thread_id, "deleted")
