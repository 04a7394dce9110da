"""Put the test in the UPDATE, and add a scan in the same transaction if it matched."""

import sqlite3


def record_scan(db: sqlite3.Connection, parcel: str, status: str) -> None:
    with db:
        moved = db.execute(
            "UPDATE parcels SET status = :status WHERE id = :parcel AND status IS NOT :status",
            {"parcel": parcel, "status": status},
        ).rowcount
        if moved:
            db.execute("INSERT INTO scans (parcel, status) VALUES (?, ?)", (parcel, status))
