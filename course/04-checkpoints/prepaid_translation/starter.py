"""Translate a page within the allowance. The task is in prepaid_translation.md."""

import sqlite3
from collections.abc import Callable


def translate(db: sqlite3.Connection, page: str, service: Callable[[str], str]) -> str | None:
    (text,) = db.execute("SELECT text FROM pages WHERE id = ?", (page,)).fetchone()
    # TODO: this pays nothing, keeps nothing, and gives up at the first timeout.
    return service(text)
