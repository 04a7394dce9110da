"""Takes a return to the depot for a repeat of the first scan there.

Caught by: recorded
"""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    query = "SELECT 1 FROM scans WHERE parcel = ? AND status = ?"
    if db.execute(query, (parcel, status)).fetchone():
        return
    with db:
        db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
        db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
