"""Loop for as long as a helper can take a credit with one guarded UPDATE."""

import sqlite3
from collections.abc import Callable


def take_credit(db: sqlite3.Connection) -> bool:
    with db:
        return db.execute("UPDATE account SET credits = credits - 1 WHERE credits > 0").rowcount > 0


def translate(db: sqlite3.Connection, page: str, service: Callable[[str], str]) -> str | None:
    translation: str | None
    text, translation = db.execute(
        "SELECT text, translation FROM pages WHERE id = ?", (page,)
    ).fetchone()
    while translation is None and take_credit(db):
        try:
            translation = service(text)
        except TimeoutError:
            continue
        with db:
            db.execute("UPDATE pages SET translation = ? WHERE id = ?", (translation, page))
    return translation
