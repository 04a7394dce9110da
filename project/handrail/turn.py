"""Lets processes take turns at a folder. Any layer may import it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


class Locked(Exception):
    """The turn cannot be had. The message says what to do."""


@contextmanager
def turn(path: Path, seconds: float, if_busy: str) -> Iterator[None]:
    """Wait up to `seconds` until no other process holds the file at `path`.

    SQLite's lock works on every system, and dies with the process that holds it.
    """
    try:
        lock = sqlite3.connect(path, timeout=seconds, isolation_level=None)
    except sqlite3.Error as error:
        raise Locked(f"cannot open {path} ({error}). Check the folder's permissions.") from error
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Locked(if_busy) from error
            advice = "It holds no data: delete it, and try again."
            raise Locked(f"cannot lock {path}: {error}. {advice}") from error
        yield
