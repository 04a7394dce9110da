"""LangGraph's Postgres saver, with a faster way to save what a node has returned.

The stock saver goes through a thread and a pipeline, and sends one statement for each write. This
one stores the same rows at the same moment, with one statement. It is here only for speed:
AsyncPostgresSaver can take its place in on_postgres.py.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import WRITES_IDX_MAP
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg import AsyncConnection

# Postgres limits the parameters of a statement, and a wide fan-out can make thousands of writes.
MOST_WRITES = 100
INSERT = """INSERT INTO checkpoint_writes
            (thread_id, checkpoint_ns, checkpoint_id, task_id, task_path, idx, channel, type, blob)
            SELECT %s, %s, %s, %s, %s, * FROM (VALUES {rows}) AS writes ON CONFLICT DO NOTHING"""


class Saver(AsyncPostgresSaver):
    conn: AsyncConnection[Any]

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # A pause, an answer or an error by itself replaces the last one. The stock saver does that.
        if all(channel in WRITES_IDX_MAP for channel, _ in writes) or len(writes) > MOST_WRITES:
            await super().aput_writes(config, writes, task_id, task_path)
            return
        where = config["configurable"]
        values = [where["thread_id"], where["checkpoint_ns"], where["checkpoint_id"]]
        values += [task_id, task_path]
        for index, (channel, value) in enumerate(writes):
            values += [WRITES_IDX_MAP.get(channel, index), channel, *self.serde.dumps_typed(value)]
        rows = ", ".join(["(%s, %s, %s, %s)"] * len(writes))
        async with self.lock:
            await self.conn.execute(INSERT.format(rows=rows), values)
