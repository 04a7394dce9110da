"""The store on disk, and with two writers."""

import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import handrail
from handrail.engine import (
    QUESTION,
    Engine,
    ManualClock,
    Phase,
    Refused,
    Store,
    StoreError,
    decision_for,
    drive,
)

FORMAT_1 = Path(__file__).with_name("store_format_1.sql")
DECIDE = """
import sys
from handrail.engine import *
engine = Engine(store=Store(sys.argv[1]), clock=ManualClock(6))
decision = decision_for(engine.review_request("run"), sys.argv[2] == "yes")
print("ready", flush=True)
input()
try:
    print(engine.review("run", decision).phase)
except Refused:
    print("lost")
"""


def waiting(store):
    engine = Engine(store=store)
    engine.start("run", QUESTION)
    drive(engine, "run", lambda request: "not yet")
    engine.clock.advance(1)
    return engine


def test_a_store_written_in_format_1_opens_whole_and_carries_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript(FORMAT_1.read_text(encoding="utf-8"))
    with Store(tmp_path / "old.db") as store:
        engine, fresh = Engine(store=store, clock=ManualClock(6)), waiting(Store())
        assert (engine.load("run"), engine.history("run")) == (
            fresh.load("run"),
            fresh.history("run"),
        )
        assert drive(engine, "run", decision_for).phase is Phase.FINALIZED


@pytest.mark.parametrize(
    ("statement", "words"),
    [("PRAGMA user_version = 2", "has format 2"), ("PRAGMA application_id = 7", "other program")],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, statement, words):
    path = tmp_path / "jobs.db"
    Store(path).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=words):
        Store(path)
    assert path.read_bytes() == before


def test_a_job_is_not_saved_without_its_event(tmp_path):
    with Store(tmp_path / "jobs.db") as store:
        engine = waiting(store)
        before = engine.load("run")
        with closing(sqlite3.connect(tmp_path / "jobs.db")) as database:
            database.execute(
                "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'full'); END"
            )
        with pytest.raises(StoreError):
            engine.revise("run", "Closed today.")
        assert engine.load("run") == before


def test_of_racing_threads_one_wins():
    engine = waiting(Store())
    request, barrier = engine.review_request("run"), threading.Barrier(2)

    def decide(approve):
        barrier.wait()
        try:
            return engine.review("run", decision_for(request, approve)).phase
        except Refused:
            return "lost"

    with ThreadPoolExecutor(2) as pool:
        outcomes = set(pool.map(decide, (True, False)))
    assert outcomes == {engine.load("run").phase, "lost"}


def test_of_racing_processes_one_wins(tmp_path):
    with Store(tmp_path / "jobs.db") as store:
        engine = waiting(store)
        rivals = [
            subprocess.Popen(
                [sys.executable, "-c", DECIDE, store.path, answer],
                cwd=Path(handrail.__file__).parents[1],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
            for answer in ("yes", "no")
        ]
        assert [rival.stdout.readline() for rival in rivals] == ["ready\n"] * 2
        for rival in rivals:
            print(file=rival.stdin, flush=True)
        outcomes = {rival.communicate()[0].strip() for rival in rivals}
        assert outcomes == {engine.load("run").phase, "lost"}


def test_a_load_gives_what_the_file_holds_and_not_what_this_store_last_wrote(tmp_path):
    with Store(tmp_path / "jobs.db") as ours, Store(tmp_path / "jobs.db") as theirs:
        started = Engine(store=ours).start("run", QUESTION)
        planned = Engine(store=theirs).plan("run")
        assert ours.load("run") == planned != started
        Engine(store=ours).start("run", QUESTION)
        assert ours.load("run") == planned


@pytest.mark.parametrize("call", ["load", "finalize", "plan", "history"])
def test_an_approved_draft_that_was_changed_on_disk_is_never_used(tmp_path, call):
    path = tmp_path / "jobs.db"
    with Store(path) as store, closing(sqlite3.connect(path, isolation_level=None)) as database:
        engine = Engine(store=store, clock=ManualClock(6))
        engine.start("run", QUESTION)
        drive(engine, "run", lambda request: None)
        engine.review("run", decision_for(engine.review_request("run")))
        database.execute("UPDATE jobs SET body = replace(body, '10:00', '11:00')")
        before = list(database.iterdump())
        with pytest.raises(StoreError, match="fails its checksum"):
            getattr(engine, call)("run")
        assert list(database.iterdump()) == before


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("UPDATE events SET body = replace(body, 'starts', 'stops')", "fails its checksum"),
        ("UPDATE jobs SET checksum = NULL", "fails its checksum"),
        (
            "UPDATE jobs SET (body, checksum) = "
            "(SELECT body, checksum FROM jobs WHERE run_id = 'other')",
            "filed wrongly",
        ),
    ],
)
def test_every_row_is_checked_as_it_is_loaded(tmp_path, damage, words):
    path = tmp_path / "jobs.db"
    with Store(path) as store, closing(sqlite3.connect(path, isolation_level=None)) as database:
        engine = Engine(store=store)
        engine.start("other", QUESTION)
        engine.start("run", QUESTION)
        database.execute(damage)
        with pytest.raises(StoreError, match=words):
            engine.history("run")
