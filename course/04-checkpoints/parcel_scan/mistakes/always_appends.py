"""Is atomic, but takes a retry for a new scan.

Caught by: repeat
"""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    with db:
        db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
        db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
