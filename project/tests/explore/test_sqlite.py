"""The simulated database is held against sqlite3 itself, and then against crashes and races."""

import gc
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from handrail.explore import Crash, Rule, World, explore, replay
from handrail.explore.sqlite import Database

TABLE = "CREATE TABLE t (n UNIQUE);"
ONE, TWO = "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)"
NOTHING, HALF, BOTH = (), (1,), (1, 2)


def saved(database):
    return tuple(n for (n,) in database.rows("SELECT n FROM t ORDER BY n"))


def with_block(db):
    with db:
        db.execute(ONE)
        db.execute(TWO)


def cursors(db):
    with closing(db.cursor()) as cursor:
        cursor.execute(ONE).execute(TWO)
        cursor.connection.commit()


def own_cursor_class(db):
    class Mine(sqlite3.Cursor):
        pass

    db.cursor(Mine).execute(ONE).connection.commit()
    db.cursor(Mine).execute(TWO).connection.commit()


def statements(*sql, level=""):
    def program(db):
        db.isolation_level = level
        for each in sql:
            db.execute(each)

    return program


def many(level):
    def program(db):
        db.isolation_level = level
        assert db.executemany("INSERT INTO t VALUES (?)", [(1,), (2,)]).rowcount == 2
        db.commit()

    return program


def script_inside_a_block(db):
    with db:
        db.execute(ONE)
        db.executescript(TWO)


def error_in_a_block(db):
    with suppress(sqlite3.IntegrityError), db:
        db.execute(ONE)
        db.execute(ONE)
    db.commit()


def commit_in_finally(db):
    try:
        db.execute(ONE)
        db.execute(TWO)
    finally:
        db.commit()


def writes_after_catching_the_crash(db):
    try:
        with_block(db)
    except Crash:
        with suppress(sqlite3.Error):
            sqlite3.Cursor(db).execute("INSERT INTO t VALUES (3)")
        with suppress(sqlite3.Error):
            sqlite3.Connection.commit(db)


ATOMIC, TORN = {NOTHING, BOTH}, {NOTHING, HALF, BOTH}
TRIGGER = """-- a comment; with a semicolon
CREATE TRIGGER more AFTER INSERT ON t WHEN new.n = 1 BEGIN INSERT INTO t VALUES (2); END;;
INSERT INTO t SELECT length(';'); -- the end"""
STYLES = {
    "with": (with_block, ATOMIC),
    "cursors": (cursors, ATOMIC),
    "cursor class": (own_cursor_class, TORN),
    "begin": (statements("BEGIN", ONE, TWO, "COMMIT"), ATOMIC),
    "exclusive": (statements("begin exclusive", ONE, TWO, "end", level=None), ATOMIC),
    "savepoint": (statements("SAVEPOINT s", ONE, TWO, "RELEASE s"), ATOMIC),
    "wal": (statements("PRAGMA journal_mode = WAL", ONE, TWO, "COMMIT"), ATOMIC),
    "autocommit": (statements(ONE, TWO, level=None), TORN),
    "with clause": (
        statements(f"WITH x AS (SELECT 1) {ONE}", f"/* two */ {TWO}", level=None),
        TORN,
    ),
    "no commit": (statements(ONE, TWO), {NOTHING}),
    "many": (many(""), ATOMIC),
    "many, autocommit": (many(None), TORN),
    "script": (lambda db: db.executescript(f"{ONE}; {TWO}"), TORN),
    "script, begin": (lambda db: db.executescript(f"BEGIN; {ONE}; {TWO}; COMMIT;"), ATOMIC),
    "script, left open": (lambda db: db.executescript(f"BEGIN; {ONE};"), {NOTHING}),
    "script, trigger": (lambda db: db.executescript(TRIGGER), ATOMIC),
    "script in a block": (script_inside_a_block, TORN),
    "error": (error_in_a_block, {NOTHING}),
    "finally": (commit_in_finally, ATOMIC),
    "catches the crash": (writes_after_catching_the_crash, ATOMIC),
}


@pytest.mark.parametrize("style", STYLES)
def test_without_a_crash_it_saves_what_sqlite3_saves(style, tmp_path):
    program, _ = STYLES[style]
    with closing(sqlite3.connect(tmp_path / "real.db")) as real:
        real.executescript("PRAGMA synchronous = OFF;" + TABLE)
        program(real)
        left_as = (real.in_transaction, real.isolation_level)
        real.rollback()
        expected = tuple(n for (n,) in real.execute("SELECT n FROM t ORDER BY n"))
    world = World()
    with Database(world, TABLE) as database:
        with world.process():
            program(db := database.connect())
            assert (db.in_transaction, db.isolation_level) == left_as
        assert saved(database) == expected


@pytest.mark.parametrize("style", STYLES)
def test_a_crash_leaves_exactly_the_states_that_were_committed(style):
    program, expected = STYLES[style]
    found = set()

    def scenario(world):
        with Database(world, TABLE) as database:
            with world.process():
                program(database.connect())
            found.add(saved(database))
            with world.process(), database.connect() as db:
                db.execute("DELETE FROM t")

    explore(scenario, faults=1).assert_passed()
    assert found == expected


def test_crash_points_and_steps_are_named_after_statements():
    def scenario(world):
        with Database(world, TABLE) as database, world.process(), database.connect() as db:
            db.execute("SELECT n\n  FROM t")
            db.execute("UPDATE t SET n = 2")

    world = replay(scenario, "0")
    assert [choice.name for choice in world.choices] == [
        "crash before UPDATE t",
        "crash before COMMIT",
        "crash after COMMIT",
    ]
    assert [step.text for step in world.steps] == [
        "SELECT n FROM t",
        "UPDATE t SET n = 2",
        "COMMIT",
    ]


def test_a_crash_elsewhere_drops_the_locks_of_a_half_read_cursor():
    world = World()
    with Database(world, f"{TABLE} INSERT INTO t VALUES (7), (8), (9)") as database:
        with world.process() as process:
            db = database.connect()
            db.execute(ONE)
            cursor = db.execute("SELECT n FROM t")
            process.crash("in a tool")
        with world.process():
            with pytest.raises(sqlite3.ProgrammingError, match="connect"):
                cursor.execute(ONE)
            with database.connect() as fresh:
                fresh.execute(TWO)
        assert saved(database) == (2, 7, 8, 9)


@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_rows_sees_only_what_is_committed_whatever_the_lock(begin):
    with Database(World(), TABLE + ONE) as database:
        db = database.connect()
        db.execute(begin)
        db.execute(TWO)
        assert saved(database) == HALF


@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN EXCLUSIVE"])
@pytest.mark.parametrize(
    "change",
    [
        TWO,
        "UPDATE t SET n = '1'",
        "PRAGMA user_version = 2",
        "CREATE INDEX i ON t (n)",
        """INSERT INTO "a ""b" VALUES (1)""",
    ],
)
def test_a_snapshot_changes_with_any_commit_and_not_before(begin, change):
    with Database(World(), f'{TABLE} CREATE TABLE "a ""b" (n); {ONE}') as database:
        before, db = database.snapshot(), database.connect()
        db.execute(begin)
        db.execute(change)
        assert database.snapshot() == before
        db.commit()
        assert database.snapshot() != before


@pytest.mark.parametrize("style", ["with", "autocommit"])
def test_merging_by_snapshot_finds_the_same_endings_in_fewer_schedules(style):
    program, _ = STYLES[style]

    def search(merge):
        endings = set()

        def scenario(world):
            with Database(world, "CREATE TABLE t (n)") as database:
                world.merge_crashes(database.snapshot)
                world.until_done(lambda: program(database.connect()))
                endings.add(saved(database))

        return explore(scenario, faults=2, merge=merge).schedules, endings

    (merged, endings), (unmerged, all_endings) = search(True), search(False)
    assert endings == all_endings
    assert merged < unmerged


def test_tables_are_filled_with_values_that_need_no_quoting():
    rows = [("it's",), (None,), (7,)]
    with Database(World(), TABLE, {"t": rows}) as database:
        assert database.rows("SELECT n FROM t ORDER BY rowid") == rows
        assert not database.is_locked()


def test_a_connection_is_kept_until_it_is_closed_or_its_process_ends():
    world = World()
    with Database(world, TABLE) as database:
        with world.process():
            first = database.connection()
            assert database.connection() is first
            first.close()
            second = database.connection()
            assert second is not first
        with world.process():
            assert database.connection() is not second


def test_a_transaction_is_open_before_it_takes_a_lock():
    with Database(World(), TABLE) as database:
        db = database.connect()
        assert not database.in_transaction()
        db.execute("BEGIN")
        assert (database.in_transaction(), database.is_locked()) == (True, False)
        db.close()
        assert not database.in_transaction()


def counting(program):
    def scenario(world):
        added = [1]

        def add(db):
            added.append(db.execute("UPDATE t SET n = n + 1").rowcount)

        with Database(world, TABLE + "INSERT INTO t VALUES (0)") as database:
            database.second_writer("another adds 1", add)
            database.second_writer("a third adds 1", add)
            program(database.connect())
            world.require(
                Rule("kept", "no write is lost"), saved(database) == (sum(added),), "lost"
            )

    return explore(scenario, faults=2)


def read_then_write(db, begin=None):
    with db:
        if begin:
            db.execute(begin)
        (n,) = db.execute("SELECT n FROM t").fetchone()
        db.execute("UPDATE t SET n = ?", (n + 1,))


def test_a_second_writer_gets_in_between_a_read_and_a_write():
    assert [step.text for step in counting(read_then_write).story.steps] == [
        "SELECT n FROM t",
        "another adds 1",
        "UPDATE t SET n = ?",
        "COMMIT",
        "lost",
    ]


@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_a_second_writer_waits_for_a_transaction(begin):
    report = counting(lambda db: read_then_write(db, begin))
    assert report.passed
    assert report.schedules > 1


def test_certain_writers_get_in_one_to_a_statement_and_are_no_choice():
    world = World()
    with Database(world, TABLE) as database:
        for sql in (ONE, TWO):
            database.second_writer("a rival", lambda db, sql=sql: db.execute(sql), certain=True)
        db = database.connect()
        counts = [db.execute("SELECT count(*) FROM t").fetchone()[0] for _ in range(3)]
    assert counts == [1, 2, 2]
    assert world.choices == []
    assert [step.fault for step in world.steps if step.text == "a rival"] == [False, False]


@pytest.mark.parametrize("sql", ["BEGIN IMMEDIATE", "UPDATE t SET n = 1 WHERE n = 0"])
def test_a_file_is_locked_until_the_transaction_or_its_process_ends(sql):
    world = World()
    with Database(world, TABLE) as database:
        with world.process():
            db = database.connect()
            db.execute(sql)
            assert database.is_locked()
            db.rollback()
            assert not database.is_locked()
            db.execute(sql)
        assert not database.is_locked()


def test_a_guarded_write_survives_every_second_writer():
    tries = []

    def guarded(db):
        for attempt in range(1, 10):
            (n,) = db.execute("SELECT n FROM t").fetchone()
            with db:
                if db.execute("UPDATE t SET n = ? WHERE n = ?", (n + 1, n)).rowcount:
                    return tries.append(attempt)

    assert counting(guarded).passed
    assert max(tries) == 3


def test_options_and_row_factories_work_and_the_file_goes_at_the_end():
    with Database(World(), TABLE) as database:
        db = database.connect(isolation_level=None, timeout=30)
        db.row_factory = sqlite3.Row
        db.execute(ONE)
        assert db.execute("SELECT n FROM t").fetchone()["n"] == 1
        path = Path(db.execute("PRAGMA database_list").fetchone()["file"])
        db.close()
        assert saved(database) == HALF
        assert path.exists()
    assert not path.exists()


@pytest.mark.parametrize("journal", ["DELETE", "PERSIST", "TRUNCATE", "WAL"])
@pytest.mark.parametrize("is_closed", [True, False])
def test_no_file_is_left_whatever_the_journal(journal, is_closed, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    database = Database(World(), TABLE)
    with closing(database.connect(isolation_level=None)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}").fetchall()
        db.execute(ONE)
    assert list(tmp_path.iterdir())
    if is_closed:
        database.close()
    del database, db
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_an_error_that_leaves_the_block_gets_a_story_with_the_saved_state():
    def scenario(world):
        with Database(world, TABLE + ONE) as database:
            world.show_state(lambda: saved(database))
            world.until_done(lambda: statements(TWO, ONE)(database.connect()))

    last = explore(scenario, faults=0).story.steps[-1]
    assert "IntegrityError" in last.text
    assert last.state == "(1,)"
