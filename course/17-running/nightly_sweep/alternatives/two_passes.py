"""Closes all that have expired, from their history, and then empties all that are closed."""

from datetime import datetime
from typing import Any


def sweep(graph: Any, register: Any, cutoff: datetime) -> None:
    for name in register.threads():
        for newest in graph.get_state_history({"configurable": {"thread_id": name}}, limit=1):
            ended = newest.tasks == () and "outcome" in newest.values
            if ended and cutoff > datetime.fromisoformat(newest.created_at):
                register.mark(name, "closed")
    closed = [name for name, status in register.threads().items() if status != "open"]
    for name in closed:
        graph.checkpointer.delete_thread(name)
    for name in closed:
        register.mark(name, "deleted")
