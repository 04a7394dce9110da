"""The code that a worker needs on Postgres. Lesson 16, part 5 shows it, and the scenes run it."""

import threading
import time
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg import Connection
from psycopg.rows import DictRow, dict_row

Session = Connection[DictRow]

OUTBOX = "CREATE TABLE IF NOT EXISTS outbox (id TEXT PRIMARY KEY, payload TEXT NOT NULL)"
ENQUEUE = "INSERT INTO outbox VALUES (%s, %s) ON CONFLICT DO NOTHING"

WAITING = """
    SELECT DISTINCT thread_id
    FROM (SELECT thread_id, checkpoint_ns, max(checkpoint_id) AS checkpoint_id
          FROM checkpoints WHERE checkpoint_ns = '' GROUP BY 1, 2) AS newest
    JOIN checkpoint_writes USING (thread_id, checkpoint_ns, checkpoint_id)
    WHERE channel = '__interrupt__' ORDER BY thread_id
"""


def connect(url: str) -> Session:
    return Session.connect(url, autocommit=True, row_factory=dict_row)


def try_lock(session: Session, name: str) -> bool:
    query = "SELECT 1 WHERE pg_try_advisory_lock(hashtextextended(%s, 0))"
    return session.execute(query, [name]).fetchone() is not None


def set_up(url: str) -> None:
    with connect(url) as session:
        while not try_lock(session, "set-up"):
            time.sleep(0.1)
        PostgresSaver(session).setup()
        session.execute(OUTBOX)


def limit_silence(session: Session, milliseconds: int) -> None:
    for setting in ("idle_in_transaction_session_timeout", "idle_session_timeout"):
        session.execute("SELECT set_config(%s, %s, false)", [setting, str(milliseconds)])


class OutboxSaver(PostgresSaver):
    """Commits the rows in the state's `outbox` together with the checkpoint that holds them."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        # Our put holds the saver's lock, and the inherited put then takes it again.
        self.lock: Any = threading.RLock()

    def put(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        with self.lock, self.session.transaction():
            for key, payload in checkpoint["channel_values"].get("outbox", {}).items():
                self.session.execute(ENQUEUE, [key, payload])
            return super().put(config, checkpoint, metadata, new_versions)
