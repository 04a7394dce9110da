"""Send every order that is due. The task is in outbox_sender.md."""

import sqlite3
from collections.abc import Callable


def send_due(db: sqlite3.Connection, send: Callable[[str, str], bool], now: int) -> None:
    due = db.execute("SELECT id, payload FROM outbox WHERE due_at <= ?", (now,)).fetchall()
    for key, payload in due:
        # TODO: this marks the row first, so that no order is ever sent twice.
        with db:
            db.execute("UPDATE outbox SET status = 'sent', due_at = NULL WHERE id = ?", (key,))
        send(key, payload)
