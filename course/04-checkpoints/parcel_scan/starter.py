"""Repair this. The task is in parcel_scan.md."""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    db.execute("UPDATE parcels SET status = ? WHERE id = ?", (status, parcel))
    db.commit()
    db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
    db.commit()
