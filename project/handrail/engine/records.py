"""Jobs and events as the JSON records of a store, and the search for damage to them.

Fields keep their order, so equal values give equal bytes. SQLite checks its own structure, but not
what the records say: one changed byte can turn "10:00" into "11:00" under an approval. So each
record carries a checksum. That finds accidents; it does not stop someone who can write the file.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable

from handrail.engine.job import Budget, Decision, Event, Fact, Job, Lookup, Phase, Receipt

_ENCODER = json.JSONEncoder(default=vars, separators=(",", ":"), check_circular=False)


def encode(value: Job | Event) -> str:
    return _ENCODER.encode(vars(value))


def decode_job(text: str) -> Job:
    data = json.loads(text)
    data["budget"] = Budget(**data["budget"])
    data["phase"] = Phase(data["phase"])
    data["facts"] = tuple(Fact(**fact) for fact in data["facts"])
    data["cites"] = tuple(data["cites"])
    for name, kind in (("pending", Lookup), ("decision", Decision), ("receipt", Receipt)):
        if data[name] is not None:
            data[name] = kind(**data[name])
    return Job(**data)


def decode_event(text: str) -> Event:
    data = json.loads(text)
    data["phase"] = Phase(data["phase"])
    return Event(**data)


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
    versions: dict[str, set[int]] = defaultdict(set)
    for run_id, body in db.execute("SELECT run_id, body FROM events"):
        versions[run_id].add(decode_event(body).version)
    for run_id, version, body in db.execute("SELECT run_id, version, body FROM jobs"):
        job = decode_job(body)
        if (run_id, version) != (job.run_id, job.version):
            return f"the run {job.run_id!r} is filed wrongly"
        if versions.pop(run_id, None) != set(range(1, version + 1)):
            return f"the history of {run_id!r} does not lead to its job"
    return f"the run {next(iter(versions))!r} has a history and no job" if versions else None
