"""Takes the write lock before each read, so that what was read is true at the commit."""

import sqlite3

READ = "SELECT thread_id, expires_at, decision FROM approvals WHERE id = ?"
SAVE = "UPDATE approvals SET decision = ? WHERE id = ?"
DUE = "UPDATE requests SET due_at = ? WHERE id = ?"


def waiting(db: sqlite3.Connection, now: int) -> list[str]:
    rows = db.execute(
        "SELECT id FROM approvals WHERE decision IS NULL AND expires_at > ?"
        " ORDER BY expires_at, id",
        (now,),
    )
    return [approval_id for (approval_id,) in rows]


def decide(db: sqlite3.Connection, approval_id: str, decision: str, now: int) -> bool:
    with db:
        db.execute("BEGIN IMMEDIATE")
        thread_id, expires_at, saved = db.execute(READ, (approval_id,)).fetchone()
        if saved is not None or now >= expires_at:
            return False
        db.execute(SAVE, (decision, approval_id))
        db.execute(DUE, (now, thread_id))
        return True


def settle(db: sqlite3.Connection, approval_id: str, now: int) -> str | None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        thread_id, expires_at, saved = db.execute(READ, (approval_id,)).fetchone()
        if saved is not None:
            return saved
        if expires_at <= now:
            db.execute(SAVE, ("expire", approval_id))
            return "expire"
        db.execute(DUE, (expires_at, thread_id))
        return None
