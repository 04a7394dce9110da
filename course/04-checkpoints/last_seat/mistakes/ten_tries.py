"""Calls the show full after losing ten races.

Caught by: answer
"""

import json
import sqlite3

READ = "SELECT version, seats FROM shows WHERE id = ?"
WRITE = "UPDATE shows SET seats = ?, version = version + 1 WHERE id = ? AND version = ?"


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    for _ in range(10):
        version, text = db.execute(READ, (show,)).fetchone()
        seats: list[str | None] = json.loads(text)
        if customer in seats:
            return seats.index(customer)
        if None not in seats:
            return None
        seat = seats.index(None)
        seats[seat] = customer
        with db:
            written = db.execute(WRITE, (json.dumps(seats), show, version))
        if written.rowcount:
            return seat
    return None
