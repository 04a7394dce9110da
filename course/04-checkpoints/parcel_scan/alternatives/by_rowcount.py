"""Lets the UPDATE find out whether anything is new, and ends the transaction by hand."""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    cursor = db.cursor()
    cursor.execute("BEGIN IMMEDIATE")
    try:
        values = {"parcel": parcel, "status": status}
        cursor.execute(
            "UPDATE parcels SET status = :status WHERE id = :parcel AND status != :status", values
        )
        if cursor.rowcount:
            cursor.execute("INSERT INTO scans VALUES (NULL, :parcel, :status)", values)
    except sqlite3.Error:
        cursor.execute("ROLLBACK")
        raise
    cursor.execute("COMMIT")
