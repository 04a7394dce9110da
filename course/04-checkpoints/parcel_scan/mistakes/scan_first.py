"""Swaps the two writes, which only changes the half that survives.

Caught by: together
"""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    (current,) = db.execute("SELECT status FROM parcels WHERE id = ?", (parcel,)).fetchone()
    if current == status:
        return
    with db:
        db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
    with db:
        db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
