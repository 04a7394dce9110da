"""Jobs and their histories in SQLite: in RAM, or in a file that several processes may share.

Every write is one transaction, and names the version that it expects to find. A writer that
finds another version has lost a race, writes nothing, and is told so.
"""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable
from typing import Any, Self, TypeVar

from handrail.engine.errors import StoreError
from handrail.engine.job import Event, Job
from handrail.engine.records import checksum, decode_event, decode_job, encode, find_damage
from handrail.formats import refuse_newer_format

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"HRAL")

_SCHEMA = (
    "CREATE TABLE jobs "
    "(run_id TEXT PRIMARY KEY, version INTEGER NOT NULL, body TEXT NOT NULL, checksum INTEGER)",
    "CREATE TABLE events "
    "(id INTEGER PRIMARY KEY, run_id TEXT NOT NULL, body TEXT NOT NULL, checksum INTEGER)",
    "CREATE INDEX events_by_run ON events (run_id)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_INSERT = "INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, ?)"
_UPDATE = "UPDATE jobs SET version = ?, body = ?, checksum = ? WHERE run_id = ? AND version = ?"
_APPEND = "INSERT INTO events (run_id, body, checksum) SELECT run_id, ?, ? FROM jobs "
_APPEND += "WHERE run_id = ? AND version = ?"

T = TypeVar("T")


class Store:
    """Saves jobs and their events. It holds the only true copy of every job."""

    def __init__(self, path: str | os.PathLike[str] = ":memory:") -> None:
        self.path = os.fspath(path)
        self._lock = threading.Lock()
        self._last_written: tuple[str, Job] | None = None
        try:
            self._db = sqlite3.connect(
                self.path, timeout=30, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._unusable(error) from error
        # An Engine makes its own store by default, and then nobody is there to close it.
        self._close = weakref.finalize(self, self._db.close)
        try:
            self._in_transaction(self._create_or_check)
        except StoreError:
            self.close()
            raise

    def load(self, run_id: str) -> Job | None:
        """The job as it was saved. Raises StoreError if its row was changed in any other way."""
        jobs = self._records(self._decode_job, "jobs WHERE run_id = ?", run_id)
        if jobs and jobs[0].run_id != run_id:
            raise self._unusable(f"it is damaged (the run {run_id!r} is filed wrongly)")
        return jobs[0] if jobs else None

    def history(self, run_id: str) -> tuple[Event, ...]:
        return self._records(decode_event, "events WHERE run_id = ? ORDER BY id", run_id)

    def events_of_kind(self, run_id: str, kind: str) -> tuple[Event, ...]:
        rows = "events WHERE run_id = ? AND json_extract(body, '$.kind') = ? ORDER BY id"
        return self._records(decode_event, rows, run_id, kind)

    def run_ids(self) -> tuple[str, ...]:
        """Every run, oldest first."""
        return tuple(str(row[0]) for row in self._select("run_id FROM jobs ORDER BY rowid"))

    def commit(self, job: Job, event: Event) -> bool:
        """Save a job and its event together, if the store still holds the version before."""
        return self._in_transaction(self._write, job, event)

    def note(self, job: Job, event: Event) -> bool:
        """Save an event that changes nothing, if the store still holds this version."""
        return self._in_transaction(self._append, job, event)

    def verify(self) -> None:
        """Read the whole store, and raise StoreError if any of it is damaged. It writes nothing."""
        if damage := self._in_transaction(find_damage, self._db, _SCHEMA):
            raise self._unusable(f"it is damaged ({damage})")

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _decode_job(self, body: str) -> Job:
        # The row is still read from the database. This only skips parsing text just written.
        last = self._last_written
        return last[1] if last and last[0] == body else decode_job(body)

    def _write(self, job: Job, event: Event) -> bool:
        body, check = _record(job)
        self._last_written = (body, job)
        if job.version == 1:
            written = self._db.execute(_INSERT, (job.run_id, 1, body, check))
        else:
            values = (job.version, body, check, job.run_id, job.version - 1)
            written = self._db.execute(_UPDATE, values)
        return written.rowcount == 1 and self._append(job, event)

    def _append(self, job: Job, event: Event) -> bool:
        return self._db.execute(_APPEND, (*_record(event), job.run_id, job.version)).rowcount == 1

    def _create_or_check(self) -> None:
        (owner,) = self._db.execute("PRAGMA application_id").fetchone()
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        (tables,) = self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()
        if (owner, found, tables) == (0, 0, 0):
            for statement in _SCHEMA:
                self._db.execute(statement)
        elif owner != APPLICATION_ID:
            raise self._unusable("it is some other program's database")
        elif found < FORMAT:
            raise self._unusable(f"it is damaged (no release wrote format {found})")
        refuse_newer_format("it", found, FORMAT, self._unusable)

    def _records(self, decode: Callable[[str], T], rows: str, *values: str) -> tuple[T, ...]:
        """Read and decode some rows, each only after it has matched its checksum."""
        found = self._select(f"CAST(body AS BLOB), checksum FROM {rows}", *values)
        if any(body is None or checksum(body) != expected for body, expected in found):
            raise self._unusable(f"a record is damaged (one of {values[0]!r} fails its checksum)")
        try:
            return tuple([decode(body.decode()) for body, _ in found])
        except (ValueError, TypeError, KeyError) as error:
            raise self._unusable(f"a record is damaged ({error})") from error

    def _select(self, query: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(f"SELECT {query}", values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _in_transaction(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            with self._lock, self._db:
                # IMMEDIATE takes the write lock now, so that a second writer waits.
                self._db.execute("BEGIN IMMEDIATE")
                return work(*arguments)
        # SQLite quotes a damaged schema in its message, and Python then fails to decode that.
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._unusable(error) from error

    def _unusable(self, why: object) -> StoreError:
        return StoreError(f"cannot use {self.path} as an Engine store: {why}")


def _record(value: Job | Event) -> tuple[str, int]:
    body = encode(value)
    return body, checksum(body.encode())
