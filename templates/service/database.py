"""What the service needs from a database, and its tables. on_postgres and on_sqlite provide it."""

from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver

Row = dict[str, Any]

# Only ever add to the end: a database remembers how many of these it has run. Keep each one
# harmless to the code that is still running during a deploy. Times are seconds since 1970.
MIGRATIONS = [
    # The queue. A request needs a worker once `due_at` has passed, and never if that is NULL.
    """CREATE TABLE requests (
        id TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        version INTEGER NOT NULL,
        status TEXT NOT NULL DEFAULT 'working',
        due_at DOUBLE PRECISION,
        budget INTEGER NOT NULL,
        model_calls INTEGER NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0,
        error TEXT,
        answer TEXT
    )""",
    """CREATE TABLE approvals (
        id TEXT PRIMARY KEY,
        thread_id TEXT NOT NULL REFERENCES requests,
        tool TEXT NOT NULL,
        arguments TEXT NOT NULL,
        expires_at DOUBLE PRECISION NOT NULL,
        decision TEXT,
        reviewer TEXT,
        decided_at DOUBLE PRECISION
    )""",
    # The id of an effect is its idempotency key.
    """CREATE TABLE outbox (
        id TEXT PRIMARY KEY,
        thread_id TEXT NOT NULL REFERENCES requests,
        tool TEXT NOT NULL,
        arguments TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'queued',
        due_at DOUBLE PRECISION,
        failures INTEGER NOT NULL DEFAULT 0,
        error TEXT
    )""",
    # These three hold only open work, so finished threads do not slow the service down.
    "CREATE INDEX requests_due ON requests (due_at) WHERE due_at IS NOT NULL",
    "CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL",
    "CREATE INDEX approvals_open ON approvals (expires_at, id) WHERE decision IS NULL",
    "CREATE INDEX approvals_of_thread ON approvals (thread_id)",
    "CREATE INDEX outbox_of_thread ON outbox (thread_id)",
]


class Unavailable(Exception):
    """The database cannot be reached just now."""


class CannotStart(Exception):
    """Waiting will not help. The message says what to do."""


class Session(Protocol):
    """One connection. Its locks last as long as it does, and its saver writes through it."""

    @property
    def saver(self) -> BaseCheckpointSaver[Any]: ...

    async def query(self, sql: str, **values: object) -> list[Row]:
        """Runs and commits one statement. It may use :name and clock(), the database's time."""

    async def change_both(self, first: str, second: str, **values: object) -> list[Row]:
        """Commits two writes together, and returns the rows that the first returns.

        The second reads those rows as the table `changed`. They must write to different tables.
        """

    def transaction(self) -> AbstractAsyncContextManager[object]:
        """Commits the statements of a block together. Not for use while the graph runs."""

    async def lock_first(self, sql: str, **values: object) -> Row | None:
        """Returns the first row of a query whose `id` nobody has locked, and locks that id.

        A session holds one lock at a time, so this also frees the last one.
        """


class Database(Protocol):
    async def set_up(self) -> None:
        """Creates the tables that are missing. Does nothing once it has succeeded."""

    def for_request(self) -> AbstractAsyncContextManager[Session]:
        """A session for a few quick statements. Raises Unavailable."""

    def for_worker(self) -> AbstractAsyncContextManager[Session]:
        """A session that may take locks. It is closed afterwards. Raises Unavailable."""

    async def close(self) -> None: ...


async def migrate(session: Session) -> None:
    """Call this from one process at a time."""
    async with session.transaction():
        await session.query("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)")
        done = len(await session.query("SELECT number FROM migrations"))
        if done > len(MIGRATIONS):
            raise CannotStart(
                f"the database has had {done} migrations, and this code knows {len(MIGRATIONS)}. "
                "Run the newer code, or copy its MIGRATIONS into database.py."
            )
        for number, statement in enumerate(MIGRATIONS[done:], start=done + 1):
            await session.query(statement)
            await session.query("INSERT INTO migrations VALUES (:number)", number=number)
