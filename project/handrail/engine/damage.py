"""Looks through a whole store for damage.

SQLite checks its own structure, but not what the records say: one changed byte can turn "10:00"
into "11:00" under an approval. So each record carries a checksum. That finds accidents; it does
not stop someone who can write the file.
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable

from handrail.engine.codec import decode_event, decode_job


def checksum(body: bytes) -> int:
    return zlib.crc32(body)


def find_damage(db: sqlite3.Connection, schema: Iterable[str]) -> str | None:
    """The first thing that is wrong, or None."""
    (structure,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if structure != "ok":
        return str(structure).splitlines()[-1]
    found = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
    if any(sql.startswith("CREATE") and sql not in found for sql in schema):
        return "its tables are not the Engine's"
    for table in ("jobs", "events"):
        query = f"SELECT rowid, CAST(body AS BLOB), checksum FROM {table}"
        for row, body, expected in db.execute(query):
            if body is None or checksum(body) != expected:
                return f"row {row} of {table} does not match its checksum"
    return _find_gap(db)


def _find_gap(db: sqlite3.Connection) -> str | None:
    """Every version of a job was saved with an event, so a missing row of either shows."""
    told: dict[str, set[int]] = defaultdict(set)
    for run_id, body in db.execute("SELECT run_id, body FROM events"):
        told[run_id].add(decode_event(body).version)
    for run_id, version, body in db.execute("SELECT run_id, version, body FROM jobs"):
        job = decode_job(body)
        if (run_id, version) != (job.run_id, job.version):
            return f"the run {job.run_id!r} is filed wrongly"
        if told.pop(run_id, None) != set(range(1, version + 1)):
            return f"the history of {run_id!r} does not lead to its job"
    return f"the run {next(iter(told))!r} has a history and no job" if told else None
