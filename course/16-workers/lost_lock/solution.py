"""Writes everything through the session that holds the lock, and waits for each checkpoint."""

from collections.abc import Callable
from typing import Any


def run_article(database: Any, build_graph: Callable, thread_id: str, first: dict) -> str:
    config = {"configurable": {"thread_id": thread_id}}
    try:
        with database.connect() as session:
            if not session.try_lock(thread_id):
                return "busy"
            graph = build_graph(session.saver)
            started = graph.get_state(config).created_at is not None
            state = graph.invoke(None if started else first, config, durability="sync")
            session.finish(thread_id, state)
    except database.ConnectionLost:
        return "lost"
    return "done"
