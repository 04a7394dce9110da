"""Takes the write lock before it reads, so there is no race to lose."""

import json
import sqlite3


def book(db: sqlite3.Connection, show: str, customer: str) -> int | None:
    db.row_factory = sqlite3.Row
    with db:
        db.execute("BEGIN IMMEDIATE")
        row = db.execute("SELECT * FROM shows WHERE id = ?", (show,)).fetchone()
        seats: list[str | None] = json.loads(row["seats"])
        if customer not in seats and None in seats:
            seats[seats.index(None)] = customer
            values = (show, row["version"] + 1, json.dumps(seats))
            db.execute("REPLACE INTO shows VALUES (?, ?, ?)", values)
    return seats.index(customer) if customer in seats else None
