"""Keep the steps in a list, and run all that are due under one write lock."""

import sqlite3

FORMAT = 3
STEPS = [
    "CREATE TABLE claims (id TEXT PRIMARY KEY, amount INTEGER NOT NULL)",
    "UPDATE claims SET amount = amount * 100",
    "ALTER TABLE claims ADD COLUMN currency TEXT DEFAULT 'EUR'",
]


class NewerFormat(Exception):
    """The file was written by a later release."""


def open_claims(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise NewerFormat(f"the file is in format {found}, and this release reads {FORMAT}")
        for step in STEPS[found:]:
            db.execute(step)
        db.execute(f"PRAGMA user_version = {FORMAT}")
