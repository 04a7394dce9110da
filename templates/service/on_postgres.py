"""The database for any number of worker processes, on any number of machines.

The lock: a worker holds an advisory lock on its thread. Postgres frees the lock when the worker's
connection ends, so the thread of a dead worker is simply there for the next one to take.

The fence: a worker can lose its lock without knowing. So it writes everything, checkpoints too,
through the connection that holds the lock. Once the lock is gone, every write fails.
"""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache, cached_property
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from database import Row, Unavailable, migrate
from postgres_saver import Saver
from psycopg import AsyncConnection, AsyncCursor
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

# Without autocommit, the checkpoints of a connection are lost when it closes.
OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "row_factory": dict_row,
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "tcp_user_timeout": 30_000,
}
REQUEST_SECONDS = 5
CHECK_SECONDS = 0.5
# The errors that mean an outage or a failover, and no fault in this code.
LOST = (
    psycopg.OperationalError,
    psycopg.errors.IdleInTransactionSessionTimeout,
    psycopg.errors.ReadOnlySqlTransaction,
)
# A queue changes faster than its statistics, and with old ones Postgres would read all of it.
USE_INDEXES = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off"
CLOCK = """CREATE OR REPLACE FUNCTION clock() RETURNS DOUBLE PRECISION LANGUAGE SQL STABLE
           RETURN date_part('epoch', statement_timestamp())"""


@cache
def for_psycopg(sql: str) -> str:
    return re.sub(r":(\w+)", r"%(\1)s", sql)


class PostgresSession:
    def __init__(self, connection: AsyncConnection[Row]) -> None:
        self.connection = connection
        self.in_use = asyncio.Lock()
        # A cursor that repeats its last statement keeps what it has worked out about the types.
        self.cursors: defaultdict[str, AsyncCursor[Row]] = defaultdict(connection.cursor)
        self.held: str | None = None

    @cached_property
    def saver(self) -> Saver:
        saver = Saver(self.connection)
        # The saver writes in the background. A statement that slipped into its batch would
        # return before it was committed.
        saver.lock = self.in_use
        return saver

    async def query(self, sql: str, **values: object) -> list[Row]:
        async with self.in_use:
            cursor = await self.cursors[sql].execute(for_psycopg(sql), values)
            return [] if cursor.rownumber is None else await cursor.fetchall()

    async def change_both(self, first: str, second: str, **values: object) -> list[Row]:
        both = f"WITH changed AS ({first}), second AS ({second}) SELECT * FROM changed"
        return await self.query(both, **values)

    def transaction(self) -> AbstractAsyncContextManager[object]:
        return self.connection.transaction()

    async def lock_first(self, sql: str, **values: object) -> Row | None:
        # MATERIALIZED keeps Postgres from trying the lock on rows that it then does not return.
        # The LEFT JOIN frees the last lock even if there is no row to take.
        (row,) = await self.query(
            f"""WITH candidates AS MATERIALIZED ({sql}),
                taken AS MATERIALIZED (
                    SELECT * FROM candidates
                    WHERE pg_try_advisory_lock(hashtextextended(id, 0)) LIMIT 1
                )
                SELECT taken.*
                FROM pg_advisory_unlock(hashtextextended(:held, 0)) LEFT JOIN taken ON true""",
            held=self.held,
            **values,
        )
        self.held = row["id"]
        return row if self.held else None


class Postgres:
    """Postgres ends the session of a worker that says nothing for `silent_seconds`."""

    def __init__(self, url: str, silent_seconds: float) -> None:
        self.url = url
        self.patience = f"{round(silent_seconds * 1000)}ms"
        self.ready = False
        self.checked_at: WeakKeyDictionary[AsyncConnection[Row], float] = WeakKeyDictionary()
        self.pool: AsyncConnectionPool[AsyncConnection[Row]] = AsyncConnectionPool(
            url,
            kwargs=OPTIONS,
            min_size=1,
            max_size=4,
            open=False,
            configure=self._limit_transactions,
            check=self._check,
            # The pool's waits between attempts double. After this long it starts them afresh.
            reconnect_timeout=REQUEST_SECONDS,
        )

    async def set_up(self) -> None:
        if self.ready:
            return
        async with self.for_worker() as session:
            # Polled, since waiting inside pg_advisory_lock deadlocks with the indexes that the
            # saver builds concurrently.
            while not await session.lock_first("SELECT 'set-up' AS id"):
                await asyncio.sleep(0.1)
            await session.saver.setup()
            await session.query(CLOCK)
            await migrate(session)
        await self.pool.open()
        self.ready = True

    @asynccontextmanager
    async def for_request(self) -> AsyncIterator[PostgresSession]:
        if not self.ready:
            raise Unavailable("the database has not been reached yet")
        try:
            async with asyncio.timeout(REQUEST_SECONDS), self.pool.connection() as connection:
                yield PostgresSession(connection)
        except (*LOST, TimeoutError) as error:
            raise Unavailable(str(error) or "the database did not answer in time") from error

    @asynccontextmanager
    async def for_worker(self) -> AsyncIterator[PostgresSession]:
        # Not from the pool, where a connection would keep its locks after it was handed back.
        try:
            async with await AsyncConnection[Row].connect(self.url, **OPTIONS) as connection:
                await self._limit_transactions(connection)
                # A frozen or cut-off worker would otherwise hold its thread for ever.
                await connection.execute(f"SET idle_session_timeout = '{self.patience}'")
                await connection.execute(USE_INDEXES)
                yield PostgresSession(connection)
        except LOST as error:
            raise Unavailable(str(error)) from error

    async def close(self) -> None:
        await self.pool.close()

    async def _check(self, connection: AsyncConnection[Row]) -> None:
        """Finds a connection that broke in the pool. Under load, not every request pays for it."""
        if time.monotonic() > self.checked_at.get(connection, 0) + CHECK_SECONDS:
            await AsyncConnectionPool.check_connection(connection)
            self.checked_at[connection] = time.monotonic()

    async def _limit_transactions(self, connection: AsyncConnection[Row]) -> None:
        await connection.execute(f"SET idle_in_transaction_session_timeout = '{self.patience}'")
