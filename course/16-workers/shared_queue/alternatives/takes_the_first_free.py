"""Reads the queue afresh for each thread, and takes the first that is free."""

from typing import Any


def take(session: Any) -> str | None:
    for name in session.due():
        if session.try_lock(name):
            if name in session.due():
                return name
            session.unlock(name)
    return None


def work_through(session: Any, run: Any) -> None:
    while (name := take(session)) is not None:
        try:
            session.finish(name, run(name))
        except Exception:
            session.retry_later(name)
        session.unlock(name)
