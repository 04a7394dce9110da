"""Reads the account under the write lock, with no implicit transactions."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress


def translate(db: sqlite3.Connection, page: str, service: Callable[[str], str]) -> str | None:
    db.isolation_level = None
    while True:
        db.execute("BEGIN EXCLUSIVE")
        query = "SELECT credits, text, translation FROM account, pages WHERE id = ?"
        [(credits, text, translation)] = db.execute(query, (page,))
        if translation is not None or credits == 0:
            db.execute("ROLLBACK")
            return translation
        db.execute("UPDATE account SET credits = ?", (credits - 1,))
        db.execute("COMMIT")
        with suppress(TimeoutError):
            db.execute("UPDATE pages SET translation = ? WHERE id = ?", (service(text), page))
