"""Asks for the next due row until there is none, and writes all three columns."""

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection

NEXT = "SELECT id, payload, failures FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT 1"


def send_due(db: Connection, send: Callable, now: int) -> None:
    while row := db.execute(NEXT, [now]).fetchone():
        after = ("queued", now + 60, row[2] + 1)
        with suppress(Exception):
            after = ("sent" if send(*row[:2]) else "refused", None, row[2])
        with db:
            db.execute(
                "UPDATE outbox SET status = ?, due_at = ?, failures = ? WHERE id = ?",
                [*after, row[0]],
            )
