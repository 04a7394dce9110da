"""Leaves the recovery and the durability to the careful caller."""

from contextlib import suppress
from typing import Any

from handrail.testing import Input, call_carefully


def run_article(database: Any, build_graph: Any, thread_id: str, first: dict) -> str:
    answer = "lost"
    with database.connect() as session, suppress(database.ConnectionLost):
        if session.try_lock(thread_id):
            thread = {"configurable": {"thread_id": thread_id}}
            status = call_carefully(build_graph(session.saver), Input(first), thread)
            session.finish(thread_id, status.values)
            answer = "done"
        else:
            answer = "busy"
    return answer
