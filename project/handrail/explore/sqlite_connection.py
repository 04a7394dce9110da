"""A connection and a cursor that put each statement in the story, and die with their process."""

import re
import sqlite3
import textwrap
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from handrail.explore.story import Lane
from handrail.explore.world import World

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
_COMMIT = re.compile(r"(COMMIT|END|RELEASE)\b", re.IGNORECASE)
_WRITE = re.compile(
    r"(WITH\b.*)?\b(INSERT|REPLACE|UPDATE|DELETE)\b|CREATE|DROP|ALTER|PRAGMA.*=", re.IGNORECASE
)
_DETAILS = re.compile(r" ?[(=]| (SET|WHERE|VALUES|SELECT|AS|ADD|RENAME)\b", re.IGNORECASE)


class _Statement(NamedTuple):
    """What a story needs to know of a statement. `name` is for its crash points."""

    name: str
    shown: str
    writes: bool
    commits: bool


# A search meets the same few statements thousands of times.
@lru_cache(maxsize=256)
def _parse(sql: str) -> _Statement:
    text = " ".join(_COMMENT.sub(" ", sql).split()).rstrip("; ")
    return _Statement(
        name=_DETAILS.split(text)[0][:40],
        shown=textwrap.shorten(text, 80, placeholder=" ..."),
        writes=bool(_WRITE.match(text)),
        commits=bool(_COMMIT.match(text)),
    )


class WatchedConnection(sqlite3.Connection):
    """A connection that puts each statement in the story, between crash points.

    sqlite3's shortcuts and `with` call C directly, so each is overridden to use a watched cursor.
    """

    closed = False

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
        self.close()

    def close(self) -> None:
        super().close()
        self.closed = True

    @contextmanager
    def step(self, sql: str) -> Iterator[None]:
        """Put one statement in the story, between its crash points."""
        self._ensure_alive()
        name, shown, writes, commits = _parse(sql)
        self._before_statement()
        if writes or commits:
            self._world.crash_point(f"before {name}")
        try:
            yield
        except sqlite3.Error as error:
            self._world.note("sqlite", f"{shown}: fails ({error})", Lane.STORE)
            raise
        commits_by_itself = writes and not self.in_transaction
        if commits_by_itself:
            shown += " (commits by itself)"
        self._world.note("sqlite", shown, Lane.STORE)
        if commits or commits_by_itself:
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
    connection: WatchedConnection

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
