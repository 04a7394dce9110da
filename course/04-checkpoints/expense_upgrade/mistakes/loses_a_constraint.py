"""Rebuilds the table, and lets an amount be NULL.

Caught by: upgraded
"""

import sqlite3


class NewerFormat(RuntimeError):
    pass


def open_claims(db: sqlite3.Connection) -> None:
    while True:
        db.executescript("BEGIN EXCLUSIVE")
        found = db.execute("PRAGMA user_version").fetchone()[0]
        if found >= 3:
            db.rollback()
            if found > 3:
                raise NewerFormat(f"v{found} is newer than v3")
            return
        if found == 0:
            db.execute("CREATE TABLE claims (id TEXT PRIMARY KEY, amount INTEGER NOT NULL)")
        elif found == 1:
            claims = db.execute("SELECT amount * 100, id FROM claims").fetchall()
            db.executemany("UPDATE claims SET amount = ? WHERE id = ?", claims)
        else:
            db.execute("CREATE TABLE new (id TEXT PRIMARY KEY, currency TEXT, amount INTEGER)")
            db.execute("INSERT INTO new SELECT id, 'EUR', amount FROM claims")
            db.execute("DROP TABLE claims")
            db.execute("ALTER TABLE new RENAME TO claims")
        db.execute(f"PRAGMA user_version = {found + 1}")
        db.commit()
