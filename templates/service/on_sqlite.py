"""The database for one process: a file. Its locks are in memory, so they end with the process."""

import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiosqlite
from database import CannotStart, Row, Unavailable, migrate
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


class SqliteSession:
    def __init__(self, connection: aiosqlite.Connection, locks: dict[str, object]) -> None:
        self.connection = connection
        self.saver = AsyncSqliteSaver(connection)
        self.locks = locks
        self.in_transaction = False

    async def query(self, sql: str, **values: object) -> list[Row]:
        async with self.saver.lock:
            async with self.connection.execute(sql, values) as cursor:
                names = [column[0] for column in cursor.description or ()]
                rows = [dict(zip(names, row, strict=True)) for row in await cursor.fetchall()]
            if not self.in_transaction:
                await self.connection.commit()
            return rows

    async def change_both(self, first: str, second: str, **values: object) -> list[Row]:
        # SQLite allows no write inside WITH, so each row goes back in as parameters.
        async with self.transaction():
            rows = await self.query(first, **values)
            for row in rows:
                columns = ", ".join(f":changed_{name} AS {name}" for name in row)
                changed = {f"changed_{name}": value for name, value in row.items()}
                await self.query(f"WITH changed AS (SELECT {columns}) {second}", **values | changed)
        return rows

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        await self.connection.execute("BEGIN IMMEDIATE")
        self.in_transaction = True
        try:
            yield
            await self.connection.commit()
        finally:
            self.in_transaction = False
            await self.connection.rollback()

    async def lock_first(self, sql: str, **values: object) -> Row | None:
        self.unlock()
        # Taken before the query, whose rows may be finished and unlocked by the time it returns.
        busy = set(self.locks)
        for row in await self.query(sql, **values):
            if row["id"] not in busy and self.locks.setdefault(row["id"], self) is self:
                return row
        return None

    def unlock(self) -> None:
        for name in [name for name, owner in self.locks.items() if owner is self]:
            del self.locks[name]


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.locks: dict[str, object] = {}
        self.ready = False
        # A second process would not see these locks, so an open transaction keeps it out.
        try:
            self.claim = sqlite3.connect(f"{path}-lock", timeout=0)
            self.claim.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise CannotStart(
                f"{path} cannot be used: {error}. If the service is running already, stop it, "
                "or set DATABASE_URL to run several processes on Postgres."
            ) from None

    async def set_up(self) -> None:
        if not self.ready:
            async with self.for_worker() as session:
                await session.saver.setup()
                await migrate(session)
            self.ready = True

    @asynccontextmanager
    async def for_worker(self) -> AsyncIterator[SqliteSession]:
        try:
            async with aiosqlite.connect(self.path) as connection:
                await connection.create_function("clock", 0, time.time)
                session = SqliteSession(connection, self.locks)
                try:
                    yield session
                finally:
                    session.unlock()
        except sqlite3.OperationalError as error:
            raise Unavailable(str(error)) from error

    for_request = for_worker

    async def close(self) -> None:
        self.claim.close()
