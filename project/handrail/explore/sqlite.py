"""A real SQLite database that outlives simulated processes.

    with Database(world, "CREATE TABLE paid (cents)") as database:
        world.until_done(lambda: pay(database.connect()))
        world.require(ONCE, database.rows("SELECT * FROM paid") == [(40,)], "it was not")

A connection is an ordinary sqlite3.Connection that tells the story of its statements, and
offers a crash before each write, and before and after each commit. SQLite does the rest: its
own transactions decide what a crash loses, and its own locks when a second writer gets in.
"""

import os
import sqlite3
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from handrail.explore.sqlite_connection import WatchedConnection
from handrail.explore.story import Lane
from handrail.explore.world import World

T = TypeVar("T")
Writer = Callable[[sqlite3.Connection], object]


class Database:
    """One database file for one run of a scenario.

    `setup` is SQL that runs first, unseen. `rows` then fills tables, given by their names.
    """

    def __init__(
        self,
        world: World,
        setup: str = "",
        rows: Mapping[str, Iterable[Sequence[object]]] | None = None,
    ) -> None:
        self._world = world
        # No folder of its own: a search would spend a tenth of its time on making and removing it.
        handle, name = tempfile.mkstemp(prefix="handrail-", suffix=".db")
        os.close(handle)
        self._path = Path(name)
        self._connections: list[WatchedConnection] = []
        self._writers: deque[tuple[str, Writer, bool]] = deque()
        self._own: sqlite3.Connection = self._open(isolation_level=None)
        self._delete = weakref.finalize(self, _delete_files, name, self._own)
        try:
            self._own.executescript(setup)
            self._fill(rows or {})
        except sqlite3.Error:
            self.close()
            raise

    def connect(self, **options: Any) -> sqlite3.Connection:
        """A connection that lasts as long as its process. The options are sqlite3.connect's."""
        self._world.ensure_alive()
        self._release_the_dead()
        # Without a cache every statement is prepared, which is when the authorizer is asked.
        options |= {"factory": WatchedConnection, "cached_statements": 0}
        connection: WatchedConnection = self._open(**options)
        connection.watch(self._world, self._before_statement)
        self._connections.append(connection)
        return connection

    def connection(self) -> sqlite3.Connection:
        """The latest connection that is still open, or else a new one.

        A program that keeps its connection meets what its earlier calls left on it.
        """
        usable = self._usable_connections()
        return usable[-1] if usable else self.connect()

    def rows(self, query: str, *values: object) -> list[Any]:
        """Read what is committed. This is no step of the story, and waits for no lock."""
        return self._read(lambda db: db.execute(query, values).fetchall())

    def snapshot(self) -> object:
        """All that is committed: `user_version`, the schema and every row, in a form to compare.

        It is this database's share of the state that `world.merge_crashes` asks for.
        """
        return self._read(_everything)

    def second_writer(self, label: str, write: Writer, *, certain: bool = False) -> None:
        """Offer a fault: `write` commits once, before any statement that finds the file unlocked.

        Several writers get in in the order given. One that meets a lock waits; it never makes
        the code under test wait, so "database is locked" is not among the faults.

        A `certain` writer is no fault: it takes its first chance, and the next writer waits for
        the next statement. So a long run of lost races costs one schedule.
        """
        self._writers.append((label, write, certain))

    def is_locked(self) -> bool:
        """Whether a connection of a living process would keep another writer out."""
        self._release_the_dead()
        with _unless_locked():
            self._own.execute("BEGIN EXCLUSIVE")
            self._own.rollback()
            return False
        return True

    def in_transaction(self) -> bool:
        """Whether a living process holds a lock, or has begun a transaction that took none yet."""
        return any(each.in_transaction for each in self._usable_connections()) or self.is_locked()

    def close(self) -> None:
        """Delete the file. `rows` goes on working, since a story's last step may come later."""
        for connection in self._connections:
            connection.release()
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, copy.close)
        self._own.backup(copy)
        self._own = copy
        self._delete()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, **options: Any) -> Any:
        # Nobody else runs while a connection waits, so waiting could not help.
        options |= {"timeout": 0, "check_same_thread": False}
        connection = sqlite3.connect(self._path, **options)
        # The machine itself never crashes here, and without spilling the file holds only commits.
        for setting in ("synchronous = OFF", "cache_spill = OFF", "journal_mode = MEMORY"):
            with suppress(sqlite3.OperationalError):
                sqlite3.Cursor(connection).execute(f"PRAGMA {setting}").close()
        return connection

    def _fill(self, tables: Mapping[str, Iterable[Sequence[object]]]) -> None:
        with self._own:
            self._own.execute("BEGIN")
            for table, rows in tables.items():
                for row in rows:
                    marks = ", ".join("?" * len(row))
                    self._own.execute(f"INSERT INTO {_quoted(table)} VALUES ({marks})", row)

    def _read(self, read: Callable[[sqlite3.Connection], T]) -> T:
        self._release_the_dead()
        with _unless_locked():
            return read(self._own)
        with closing(sqlite3.connect(f"{self._path.as_uri()}?immutable=1", uri=True)) as unlocked:
            return read(unlocked)

    def _usable_connections(self) -> list[WatchedConnection]:
        self._release_the_dead()
        return [each for each in self._connections if not each.closed]

    def _release_the_dead(self) -> None:
        for connection in [each for each in self._connections if each.is_dead()]:
            connection.release()
            self._connections.remove(connection)

    def _before_statement(self) -> None:
        self._release_the_dead()
        while self._writers and not self.is_locked():
            label, write, certain = self._writers[0]
            if certain:
                self._world.note("", label, Lane.OUTSIDE)
            elif not self._world.choose("a second writer", {"": False, label: True}):
                return
            self._writers.popleft()
            with self._own:
                self._own.execute("BEGIN IMMEDIATE")
                write(self._own)
            self._world.update_state()
            if certain:
                return


def _delete_files(name: str, own: sqlite3.Connection) -> None:
    # Windows cannot delete a file that is open.
    own.close()
    # The code under test may have chosen a journal that leaves files beside the database.
    for ending in ("", "-journal", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.unlink(name + ending)


def _everything(db: sqlite3.Connection) -> object:
    schema = db.execute("SELECT type, name, sql FROM sqlite_master ORDER BY name").fetchall()
    tables = [name for kind, name, _ in schema if kind == "table"]
    rows = [db.execute(f"SELECT * FROM {_quoted(table)}").fetchall() for table in tables]
    return db.execute("PRAGMA user_version").fetchall(), schema, rows


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _unless_locked() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
