"""Locks a thread, reads it again, runs it, records the outcome, and only then unlocks it."""

from collections.abc import Callable
from typing import Any


def work_through(session: Any, run: Callable[[str], object]) -> None:
    for thread_id in session.due():
        if not session.try_lock(thread_id):
            continue
        try:
            if session.is_due(thread_id):
                attempt(session, run, thread_id)
        finally:
            session.unlock(thread_id)


def attempt(session: Any, run: Callable[[str], object], thread_id: str) -> None:
    try:
        result = run(thread_id)
    except Exception:
        session.retry_later(thread_id)
    else:
        session.finish(thread_id, result)
