"""Share a queue with another worker. The task is in shared_queue.md."""

from collections.abc import Callable
from typing import Any


def work_through(session: Any, run: Callable[[str], object]) -> None:
    # TODO: this is right only if no other worker exists, and no thread fails.
    for thread_id in session.due():
        session.finish(thread_id, run(thread_id))
