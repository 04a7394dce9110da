"""Sees a credit, and takes it after someone else has.

Caught by: no-overdraft
"""

import sqlite3
from collections.abc import Callable


def translate(db: sqlite3.Connection, page: str, service: Callable[[str], str]) -> str | None:
    query = "SELECT text, translation FROM pages WHERE id = ?"
    text, translation = db.execute(query, (page,)).fetchone()
    if translation is not None:
        return str(translation)
    while pay(db):
        try:
            result = service(text)
        except TimeoutError:
            continue
        with db:
            db.execute("UPDATE pages SET translation = ? WHERE id = ?", (result, page))
        return result
    return None


def pay(db: sqlite3.Connection) -> bool:
    if db.execute("SELECT credits FROM account").fetchone()[0] < 1:
        return False
    with db:
        db.execute("UPDATE account SET credits = credits - 1")
    return True
