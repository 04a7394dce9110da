"""Commits a sale, but returns with the lock still held when there is nothing to sell.

Caught by: unlocked
"""

import json
import sqlite3


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    db.execute("BEGIN IMMEDIATE")
    (text,) = db.execute("SELECT seats FROM shows WHERE id = ?", (show,)).fetchone()
    seats: list[str | None] = json.loads(text)
    if customer in seats:
        return seats.index(customer)
    if None not in seats:
        return None
    number = seats.index(None)
    seats[number] = customer
    db.execute(
        "UPDATE shows SET seats = ?, version = version + 1 WHERE id = ?",
        (json.dumps(seats), show),
    )
    db.commit()
    return number
