"""Rolls back, and tells nobody.

Caught by: failed-write
"""

import sqlite3
from contextlib import suppress


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    (current,) = db.execute("SELECT status FROM parcels WHERE id = ?", (parcel,)).fetchone()
    if current == status:
        return
    with suppress(sqlite3.IntegrityError), db:
        db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
        db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
