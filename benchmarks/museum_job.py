"""The museum job on the Engine in RAM, against a bare loop that makes the same commits.

The loop is as bare as can be: its rows are made before the clock starts, and it reads nothing.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from measuring import Bound, Figure, Settings, duration, expect

from handrail.engine import (
    QUESTION,
    Engine,
    Event,
    Job,
    ManualClock,
    Phase,
    Store,
    decision_for,
    drive,
)
from handrail.engine.store import _APPEND, _INSERT, _UPDATE, _record

JOBS_A_ROUND = 100

Commit = tuple[str, tuple[object, ...], tuple[object, ...]]


class _NotingStore(Store):
    """Notes the statement and the values of each commit, for the bare loop to repeat."""

    def __init__(self) -> None:
        super().__init__()
        self.commits: list[Commit] = []

    def commit(self, job: Job, event: Event) -> bool:
        appended = (*_record(event), job.run_id, job.version)
        if job.version == 1:
            self.commits.append((_INSERT, (job.run_id, 1, *_record(job)), appended))
        else:
            values = (job.version, *_record(job), job.run_id, job.version - 1)
            self.commits.append((_UPDATE, values, appended))
        return super().commit(job, event)


def measure(settings: Settings, scratch: Path) -> Iterator[Figure]:
    for stored in (0, settings.size(100_000, 1000)):
        with Store() as store, closing(sqlite3.connect(":memory:", isolation_level=None)) as bare:
            _fill(store._db, stored)
            store._db.backup(bare)
            rounds = [_round(store, bare, number) for number in range(settings.size(21, 5))]
            expect(_newest(store._db) == _newest(bare), "the two did not write the same rows")
        ours, theirs = (median(times) for times in zip(*rounds, strict=True))
        work = f"museum job, {stored:,} jobs stored"
        peer = f"bare loop {duration(theirs)}"
        yield Figure(work, duration(ours), peer, ours / theirs, Bound.AT_MOST, 8)


def _round(store: Store, bare: sqlite3.Connection, number: int) -> tuple[float, float]:
    """The seconds for one job on each side."""
    # These ids fall all over the index of those that are stored, as real ones would.
    run_ids = [f"run-{each * 997 % 100_000}-{number}" for each in range(JOBS_A_ROUND)]
    with _NotingStore() as noting:
        _run_jobs(noting, run_ids)
    started = time.perf_counter()
    jobs = _run_jobs(store, run_ids)
    between = time.perf_counter()
    for statement, values, appended in noting.commits:
        bare.execute("BEGIN IMMEDIATE")
        bare.execute(statement, values)
        bare.execute(_APPEND, appended)
        bare.commit()
    ended = time.perf_counter()
    expect(all(job.phase is Phase.FINALIZED for job in jobs), "a job did not reach its receipt")
    return (between - started) / JOBS_A_ROUND, (ended - between) / JOBS_A_ROUND


def _run_jobs(store: Store, run_ids: list[str]) -> list[Job]:
    jobs = []
    for run_id in run_ids:
        clock = ManualClock(5)
        engine = Engine(store=store, clock=clock)
        engine.start(run_id, QUESTION)
        jobs.append(drive(engine, run_id, partial(_approve, clock)))
    return jobs


def _approve(clock: ManualClock, request: dict[str, Any]) -> object:
    clock.advance(1)
    return decision_for(request)


def _fill(db: sqlite3.Connection, count: int) -> None:
    """Store copies of one finished job and its history, each under an id of its own."""
    with Store() as model:
        _run_jobs(model, ["model"])
        job = model._db.execute("SELECT version, body, checksum FROM jobs").fetchone()
        events = model._db.execute("SELECT body, checksum FROM events").fetchall()
    run_ids = [f"run-{number}" for number in range(count)]
    with db:
        db.execute("BEGIN")
        db.executemany(_INSERT, ((run_id, *job) for run_id in run_ids))
        db.executemany(
            "INSERT INTO events (run_id, body, checksum) VALUES (?, ?, ?)",
            ((run_id, *event) for run_id in run_ids for event in events),
        )


def _newest(db: sqlite3.Connection) -> list[object]:
    query = "SELECT rowid, * FROM {} ORDER BY rowid DESC LIMIT 20000"
    return [db.execute(query.format(table)).fetchall() for table in ("jobs", "events")]
