"""A real SQLite database that outlives simulated processes.

    with Database(world, "CREATE TABLE paid (cents)") as database:
        world.until_done(lambda: pay(database.connect()))
        world.require(ONCE, database.rows("SELECT * FROM paid") == [(40,)], "it was not")

A connection is an ordinary sqlite3.Connection that tells the story of its statements, and
offers a crash before each write, and before and after each commit. SQLite does the rest: its
own transactions decide what a crash loses, and its own locks when a second writer gets in.
"""

import re
import sqlite3
import tempfile
import textwrap
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

from handrail.explore.story import Lane
from handrail.explore.world import World

Writer = Callable[[sqlite3.Connection], object]

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
_COMMIT = re.compile(r"(COMMIT|END|RELEASE)\b", re.IGNORECASE)
_WRITE = re.compile(
    r"(WITH\b.*)?\b(INSERT|REPLACE|UPDATE|DELETE)\b|CREATE|DROP|ALTER|PRAGMA.*=", re.IGNORECASE
)
_DETAILS = re.compile(r" ?[(=]| (SET|WHERE|VALUES|SELECT|AS|ADD|RENAME)\b", re.IGNORECASE)


class Database:
    """One database file for one run of a scenario. `setup` is SQL that runs first, unseen."""

    def __init__(self, world: World, setup: str = "") -> None:
        self._world = world
        self._folder = tempfile.TemporaryDirectory(prefix="handrail-")
        self._path = Path(self._folder.name, "simulated.db")
        self._connections: list[_Connection] = []
        self._writers: deque[tuple[str, Writer]] = deque()
        self._own: sqlite3.Connection = self._open(isolation_level=None)
        try:
            self._own.executescript(setup)
        except sqlite3.Error:
            self.close()
            raise

    def connect(self, **options: Any) -> sqlite3.Connection:
        """A connection that lasts as long as its process. The options are sqlite3.connect's."""
        self._world.ensure_alive()
        self._release_the_dead()
        connection: _Connection = self._open(**options, factory=_Connection)
        connection.watch(self._world, self._before_statement)
        self._connections.append(connection)
        return connection

    def rows(self, query: str, *values: object) -> list[Any]:
        """Read what is committed. This is no step of the story, and waits for no lock."""
        self._release_the_dead()
        with _unless_locked():
            return self._own.execute(query, values).fetchall()
        with closing(sqlite3.connect(f"{self._path.as_uri()}?immutable=1", uri=True)) as unlocked:
            return unlocked.execute(query, values).fetchall()

    def second_writer(self, label: str, write: Writer) -> None:
        """Offer a fault: `write` commits once, before any statement that finds the file unlocked.

        Several writers get in in the order given. One that meets a lock waits; it never makes
        the code under test wait, so "database is locked" is not among the faults.
        """
        self._writers.append((label, write))

    def close(self) -> None:
        """Delete the file. `rows` goes on working, since a story's last step may come later."""
        for connection in self._connections:
            connection.release()
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, copy.close)
        with closing(self._own):
            self._own.backup(copy)
        self._own = copy
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, **options: Any) -> Any:
        # Nobody else runs while a connection waits, so waiting could not help. And without a
        # cache every statement is prepared, which is when the authorizer is asked.
        options |= {"timeout": 0, "check_same_thread": False, "cached_statements": 0}
        connection = sqlite3.connect(self._path, **options)
        # The machine itself never crashes here, and without spilling the file holds only commits.
        for setting in ("synchronous = OFF", "cache_spill = OFF", "journal_mode = MEMORY"):
            with suppress(sqlite3.OperationalError):
                sqlite3.Cursor(connection).execute(f"PRAGMA {setting}").close()
        return connection

    def _release_the_dead(self) -> None:
        for connection in [each for each in self._connections if each.is_dead()]:
            connection.release()
            self._connections.remove(connection)

    def _before_statement(self) -> None:
        self._release_the_dead()
        while self._writers and self._is_unlocked():
            label, write = self._writers[0]
            if not self._world.choose("a second writer", {"": False, label: True}):
                return
            self._writers.popleft()
            with self._own:
                self._own.execute("BEGIN IMMEDIATE")
                write(self._own)

    def _is_unlocked(self) -> bool:
        with _unless_locked():
            self._own.execute("BEGIN EXCLUSIVE")
            self._own.rollback()
            return True
        return False


class _Connection(sqlite3.Connection):
    """sqlite3's shortcuts and `with` call C directly, so each is sent the watched way round."""

    def watch(self, world: World, before_statement: Callable[[], None]) -> None:
        self._world = world
        self._owner = world.running
        self._before_statement = before_statement
        self._cursors: weakref.WeakSet[sqlite3.Cursor] = weakref.WeakSet()
        # This stops even a statement that comes by a way that is not watched.
        self.set_authorizer(lambda *_: sqlite3.SQLITE_DENY if self.is_dead() else sqlite3.SQLITE_OK)

    def is_dead(self) -> bool:
        return self._owner is not None and (self._owner.crashed or self._owner.ended)

    def release(self) -> None:
        """Do what the end of a process does: drop its locks and its uncommitted work."""
        with suppress(sqlite3.ProgrammingError):
            self.set_authorizer(None)
            # A half-read cursor would keep its lock, even after the connection has closed.
            for cursor in list(self._cursors):
                cursor.close()
            super().rollback()
        super().close()

    @contextmanager
    def step(self, sql: str) -> Iterator[None]:
        """Put one statement in the story, between its crash points."""
        self._ensure_alive()
        text = " ".join(_COMMENT.sub(" ", sql).split()).rstrip("; ")
        name, told = _DETAILS.split(text)[0][:40], textwrap.shorten(text, 70, placeholder=" ...")
        saves = _WRITE.match(text) or _COMMIT.match(text)
        self._before_statement()
        if saves:
            self._world.crash_point(f"before {name}")
        try:
            yield
        except sqlite3.Error as error:
            self._world.note("sqlite", f"{told}: fails ({error})", Lane.STORE)
            raise
        committed = saves and (not self.in_transaction or _COMMIT.match(text))
        if committed and not _COMMIT.match(text):
            told += " (commits by itself)"
        self._world.note("sqlite", told, Lane.STORE)
        if committed:
            self._world.crash_point(f"after {name}")

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        self._ensure_alive()
        watched = _Cursor if factory is sqlite3.Cursor else type("Cursor", (factory, _Cursor), {})
        cursor = super().cursor(watched)
        self._cursors.add(cursor)
        return cursor

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Any:
        return self.cursor().executemany(sql, parameters)

    def executescript(self, script: str, /) -> Any:
        return self.cursor().executescript(script)

    def commit(self) -> None:
        self._end_transaction("COMMIT", super().commit)

    def rollback(self) -> None:
        self._end_transaction("ROLLBACK", super().rollback)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> Literal[False]:
        try:
            if kind is None:
                self.commit()
        finally:
            self.rollback()
        return False

    def _end_transaction(self, word: str, end: Callable[[], None]) -> None:
        self._ensure_alive()
        if self.in_transaction:
            with self.step(word):
                end()

    def _ensure_alive(self) -> None:
        self._world.ensure_alive()
        self._owner = self._owner or self._world.running
        if self.is_dead():
            raise sqlite3.ProgrammingError(
                "this connection ended with its process. Call connect() in each process."
            )


class _Cursor(sqlite3.Cursor):
    connection: _Connection

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        with self.connection.step(sql):
            return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Self:
        def one_at_a_time() -> Iterator[Any]:
            for row in parameters:
                with self.connection.step(sql):
                    yield row

        return super().executemany(sql, one_at_a_time())

    def executescript(self, script: str, /) -> Self:
        """As sqlite3 does it: commit what is open, then begin nothing that the script does not."""
        connection, level = self.connection, self.connection.isolation_level
        # From Python 3.12 on, an `autocommit` of True or False turns both habits off.
        implicit = not isinstance(getattr(connection, "autocommit", None), bool)
        if implicit:
            connection.commit()
            connection.isolation_level = None
        try:
            for statement in _statements(script):
                self.execute(statement).fetchall()
        finally:
            if level is not None:
                connection.isolation_level = level
        return self


def _statements(script: str) -> Iterator[str]:
    """Split at each semicolon that is not inside a string, a comment or a trigger."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            if _COMMENT.sub("", statement).strip("; \t\r\n"):
                yield statement
            statement = ""
    if _COMMENT.sub("", statement).strip():
        yield statement[:-1]


@contextmanager
def _unless_locked() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
