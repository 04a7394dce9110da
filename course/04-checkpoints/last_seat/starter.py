"""Sell one seat. The task is in last_seat.md."""

import json
import sqlite3


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    (text,) = db.execute("SELECT seats FROM shows WHERE id = ?", (show,)).fetchone()
    seats: list[str | None] = json.loads(text)
    # TODO: this finds a free seat, but does not sell it.
    return seats.index(None) if None in seats else None
