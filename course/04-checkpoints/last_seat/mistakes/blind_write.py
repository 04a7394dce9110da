"""Writes the list back, whatever has happened to it since it was read.

Caught by: nothing-lost
"""

import json
import sqlite3

READ = "SELECT seats FROM shows WHERE id = ?"
WRITE = "UPDATE shows SET seats = ?, version = version + 1 WHERE id = ?"


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    while True:
        (text,) = db.execute(READ, (show,)).fetchone()
        seats: list[str | None] = json.loads(text)
        if customer in seats:
            return seats.index(customer)
        if None not in seats:
            return None
        seat = seats.index(None)
        seats[seat] = customer
        with db:
            written = db.execute(WRITE, (json.dumps(seats), show))
        if written.rowcount:
            return seat
