"""One process at a time has the desk, because a LangGraph thread cannot serve two callers."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

PATIENCE = 60


class Locked(Exception):
    """The turn cannot be had. The message says what to do."""


@contextmanager
def turn(path: Path) -> Iterator[None]:
    """Wait until no other process has the desk.

    SQLite's lock works on every system, and dies with the process that holds it.
    """
    try:
        lock = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
    except sqlite3.Error as error:
        raise Locked(f"cannot open {path} ({error}). Check the folder's permissions.") from error
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                why = f"another process has had the desk for {PATIENCE} seconds. Try again later."
            else:
                why = f"{error}. It holds no data: delete it, and try again."
            raise Locked(f"cannot lock {path}: {why}") from error
        yield
