"""Tidies the translation before saving it.

Caught by: kept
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
            result = service(text).strip()
        except TimeoutError:
            continue
        with db:
            db.execute("UPDATE pages SET translation = ? WHERE id = ?", (result, page))
        return result
    return None


def pay(db: sqlite3.Connection) -> bool:
    with db:
        paid = db.execute("UPDATE account SET credits = credits - 1 WHERE credits > 0")
    return paid.rowcount == 1
