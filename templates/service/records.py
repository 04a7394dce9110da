"""Every read and write of the requests, the approvals and the outbox. Both databases run this SQL.

Nothing marks a request as taken. It stays due until a worker records how it ended, so a crash at
any moment leaves it in the queue.
"""

import json
from datetime import UTC, datetime
from typing import Any

from database import Row, Session

EXPIRED = json.dumps({"action": "expire"})
LONGEST_WAIT = 300
APPROVAL = """SELECT approvals.*, requests.text AS request
              FROM approvals JOIN requests ON requests.id = approvals.thread_id"""


class Records:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.query = session.query

    # For callers and reviewers.

    async def submit(self, thread_id: str, text: str, version: int, budget: int) -> bool:
        """Returns False, and changes nothing, if the id has been used."""
        added = await self.query(
            """INSERT INTO requests (id, text, version, budget, due_at)
               VALUES (:id, :text, :version, :budget, clock())
               ON CONFLICT DO NOTHING RETURNING id""",
            id=thread_id,
            text=text,
            version=version,
            budget=budget,
        )
        return bool(added)

    async def request(self, thread_id: str) -> Row | None:
        rows = await self.query(
            """SELECT text, status, answer, error, model_calls, budget, version
               FROM requests WHERE id = :id""",
            id=thread_id,
        )
        return decode(rows[0]) if rows else None

    async def history(self, thread_id: str) -> dict[str, list[Row]]:
        approvals = await self.query(
            """SELECT id, tool, arguments, expires_at, decision, reviewer, decided_at
               FROM approvals WHERE thread_id = :id ORDER BY expires_at""",
            id=thread_id,
        )
        effects = await self.query(
            """SELECT id AS key, tool, arguments, status, error
               FROM outbox WHERE thread_id = :id ORDER BY length(id), id""",
            id=thread_id,
        )
        return {"approvals": list(map(decode, approvals)), "effects": list(map(decode, effects))}

    async def waiting(self, limit: int, offset: int) -> list[Row]:
        rows = await self.query(
            f"""{APPROVAL} WHERE decision IS NULL AND expires_at > clock()
                ORDER BY expires_at, approvals.id LIMIT :limit OFFSET :offset""",
            limit=limit,
            offset=offset,
        )
        return list(map(decode, rows))

    async def approval(self, approval_id: str) -> Row | None:
        rows = await self.query(f"{APPROVAL} WHERE approvals.id = :id", id=approval_id)
        return decode(rows[0]) if rows else None

    async def decide(self, approval_id: str, decision: dict[str, Any], reviewer: str) -> Row | None:
        """Records a decision if it is the first and in time. Otherwise returns None."""
        won = await self.session.change_both(
            """UPDATE approvals
               SET decision = :decision, reviewer = :reviewer, decided_at = clock()
               WHERE id = :id AND decision IS NULL AND expires_at > clock() RETURNING *""",
            """UPDATE requests SET status = 'working', due_at = clock()
               FROM changed WHERE requests.id = changed.thread_id""",
            id=approval_id,
            decision=json.dumps(decision),
            reviewer=reviewer,
        )
        return decode(won[0]) if won else None

    # For workers.

    async def take(self, version: int) -> Row | None:
        """Locks the request or effect that has been due longest, until the next call.

        Rarely, another worker has finished it between the read and the lock. That is as harmless
        as a repeat after a crash. During a deploy, old code leaves the threads of new code alone.
        """
        row = await self.session.lock_first(
            # With the casts, Postgres walks the two indexes and does not sort all that is due.
            """SELECT * FROM (
                   SELECT CAST('requests' AS TEXT) AS queue, id, id AS thread_id, due_at, failures,
                          version, text, CAST(NULL AS TEXT) AS tool, CAST(NULL AS TEXT) AS arguments
                   FROM requests
                   UNION ALL
                   SELECT CAST('outbox' AS TEXT), id, thread_id, due_at, failures, 0,
                          CAST(NULL AS TEXT), tool, arguments
                   FROM outbox
               ) AS work
               WHERE due_at <= clock() AND version <= :version ORDER BY due_at""",
            version=version,
        )
        return row and decode(row)

    async def charge(self, thread_id: str) -> bool:
        charged = await self.query(
            """UPDATE requests SET model_calls = model_calls + 1
               WHERE id = :id AND model_calls < budget RETURNING id""",
            id=thread_id,
        )
        return bool(charged)

    async def enqueue(self, key: str, thread_id: str, tool: str, arguments: dict[str, Any]) -> None:
        await self.query(
            """INSERT INTO outbox (id, thread_id, tool, arguments, due_at)
               VALUES (:key, :thread_id, :tool, :arguments, clock()) ON CONFLICT DO NOTHING""",
            key=key,
            thread_id=thread_id,
            tool=tool,
            arguments=json.dumps(arguments),
        )

    async def ask(self, thread_id: str, question: Row, seconds: float) -> dict[str, Any] | None:
        """Returns the decision on a question. Without one, leaves the request waiting for it."""
        (approval,) = await self.session.change_both(
            """INSERT INTO approvals (id, thread_id, tool, arguments, expires_at)
               VALUES (:id, :thread_id, :tool, :arguments, clock() + :seconds)
               ON CONFLICT (id) DO UPDATE SET decision = coalesce(
                   approvals.decision, CASE WHEN approvals.expires_at <= clock() THEN :expired END
               )
               RETURNING decision, expires_at""",
            # It is next due when the approval expires, unless a decision makes it due sooner.
            """UPDATE requests
               SET status = 'waiting', due_at = changed.expires_at, failures = 0, error = NULL
               FROM changed WHERE requests.id = :thread_id AND changed.decision IS NULL""",
            id=question["id"],
            thread_id=thread_id,
            tool=question["tool"],
            arguments=json.dumps(question["arguments"]),
            seconds=seconds,
            expired=EXPIRED,
        )
        if approval["decision"] is None:
            return None
        return {"id": question["id"], **json.loads(approval["decision"])}

    async def finish(self, thread_id: str, answer: str | None, error: str | None) -> None:
        await self.query(
            """UPDATE requests SET status = :status, due_at = NULL, answer = :answer, error = :error
               WHERE id = :id""",
            id=thread_id,
            status="stopped" if error else "done",
            # As JSON, since a model can write characters that Postgres's TEXT refuses.
            answer=json.dumps(answer),
            error=error,
        )

    async def finish_effect(self, key: str, error: str | None) -> None:
        await self.query(
            "UPDATE outbox SET status = :status, due_at = NULL, error = :error WHERE id = :id",
            id=key,
            status="refused" if error else "sent",
            error=error,
        )

    async def retry_later(self, row: Row, error: str) -> None:
        await self.query(
            f"""UPDATE {row["queue"]} SET due_at = clock() + :seconds, failures = failures + 1,
                error = :error WHERE id = :id""",
            id=row["id"],
            seconds=min(2 ** row["failures"], LONGEST_WAIT),
            error=error,
        )


def decode(row: Row) -> Row:
    """Turns the columns that hold JSON or a time into Python's values."""
    for column, value in row.items():
        if value is not None and column in ("arguments", "decision", "answer"):
            row[column] = json.loads(value)
        elif value is not None and column in ("expires_at", "decided_at"):
            row[column] = datetime.fromtimestamp(value, UTC)
    return row
