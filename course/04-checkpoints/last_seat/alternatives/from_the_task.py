"""Take the write lock, and then read, decide and write."""

import json
import sqlite3


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    with db:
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
        return number
