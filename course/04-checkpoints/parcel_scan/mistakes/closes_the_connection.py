"""Undoes a refused scan by closing a connection that belongs to the caller.

Caught by: failed-write
"""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    (current,) = db.execute("SELECT status FROM parcels WHERE id = ?", (parcel,)).fetchone()
    if current == status:
        return
    try:
        db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
        db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
    except sqlite3.IntegrityError:
        db.close()
        raise
    db.commit()
