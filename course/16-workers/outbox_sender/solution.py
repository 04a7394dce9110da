"""Sends a row, and then commits what happened to it."""

import sqlite3
from collections.abc import Callable

FINISH = "UPDATE outbox SET status = ?, due_at = NULL WHERE id = ?"
RETRY = "UPDATE outbox SET due_at = ?, failures = failures + 1 WHERE id = ?"


def send_due(db: sqlite3.Connection, send: Callable[[str, str], bool], now: int) -> None:
    due = db.execute("SELECT id, payload FROM outbox WHERE due_at <= ?", (now,)).fetchall()
    for key, payload in due:
        try:
            accepted = send(key, payload)
        except Exception:
            db.execute(RETRY, (now + 60, key))
        else:
            db.execute(FINISH, ("sent" if accepted else "refused", key))
        db.commit()
