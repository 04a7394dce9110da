"""Stop a worker that has lost its lock. The task is in lost_lock.md."""

from collections.abc import Callable
from typing import Any


def run_article(database: Any, build_graph: Callable, thread_id: str, first: dict) -> str:
    config = {"configurable": {"thread_id": thread_id}}
    # TODO: find what this worker can still do after the connection `guard` is cut.
    with database.connect() as guard, database.connect() as data:
        if not guard.try_lock(thread_id):
            return "busy"
        graph = build_graph(data.saver)
        started = graph.get_state(config).created_at is not None
        state = graph.invoke(None if started else first, config)
        data.finish(thread_id, state)
    return "done"
