"""Gives a currency to claims that were in format 3 already.

Caught by: upgraded
"""

import sqlite3

FORMAT = 3

# The statement that leads from each format to the next.
STEPS = (
    "CREATE TABLE claims (id TEXT PRIMARY KEY, amount INTEGER NOT NULL)",
    "UPDATE claims SET amount = amount * 100",
    "ALTER TABLE claims ADD COLUMN currency TEXT NOT NULL DEFAULT 'EUR'",
)


class NewerFormat(Exception):
    """The file was written by a later release."""


def open_claims(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise NewerFormat(f"the file has format {found}, and this release reads up to {FORMAT}")
        for statement in STEPS[found:]:
            db.execute(statement)
        db.execute("UPDATE claims SET currency = 'EUR' WHERE currency IS NULL")
        db.execute(f"PRAGMA user_version = {FORMAT}")
