"""Puts each condition in its write, and commits each of the worker's writes by itself."""

from sqlite3 import Connection

OPEN = "id = :id AND decision IS NULL"


def waiting(db: Connection, now: int) -> list[str]:
    rows = db.execute("SELECT expires_at, id, decision FROM approvals").fetchall()
    return [name for end, name, decision in sorted(rows) if decision is None and end > now]


def decide(db: Connection, approval_id: str, decision: str, now: int) -> bool:
    values = {"id": approval_id, "decision": decision, "now": now}
    with db:
        won = db.execute(
            f"UPDATE approvals SET decision = :decision WHERE {OPEN} AND expires_at > :now"
            " RETURNING thread_id",
            values,
        ).fetchall()
        for (thread_id,) in won:
            db.execute("UPDATE requests SET due_at = ? WHERE id = ?", (now, thread_id))
    return bool(won)


def settle(db: Connection, approval_id: str, now: int) -> str | None:
    values = {"id": approval_id, "now": now}
    for statement in (
        f"UPDATE approvals SET decision = 'expire' WHERE {OPEN} AND expires_at <= :now",
        "UPDATE requests SET due_at = (SELECT expires_at FROM approvals WHERE id = :id)"
        f" WHERE id = (SELECT thread_id FROM approvals WHERE {OPEN})",
    ):
        with db:
            db.execute(statement, values)
    return db.execute("SELECT decision FROM approvals WHERE id = :id", values).fetchall()[0][0]
