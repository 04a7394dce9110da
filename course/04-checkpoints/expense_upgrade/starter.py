"""Bring a file of claims to format 3. The task is in expense_upgrade.md."""

import sqlite3

FORMAT = 3


class NewerFormat(Exception):
    """The file was written by a later release."""


def open_claims(db: sqlite3.Connection) -> None:
    # TODO: this is right for a new file only, and only if nothing goes wrong.
    db.execute(
        "CREATE TABLE IF NOT EXISTS claims"
        " (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, currency TEXT)"
    )
    db.execute(f"PRAGMA user_version = {FORMAT}")
