"""Commits once, but leaves the update pending when the insert fails.

Caught by: failed-write
"""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    (current,) = db.execute("SELECT status FROM parcels WHERE id = ?", (parcel,)).fetchone()
    if current == status:
        return
    db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
    db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
    db.commit()
