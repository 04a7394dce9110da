"""List, decide and expire approvals. The task is in expiring_approvals.md."""

import sqlite3

READ = "SELECT thread_id, expires_at, decision FROM approvals WHERE id = ?"
SAVE = "UPDATE approvals SET decision = ? WHERE id = ?"
DUE = "UPDATE requests SET due_at = ? WHERE id = ?"


def waiting(db: sqlite3.Connection, now: int) -> list[str]:
    # TODO: compare each function with the task, and then let another reviewer in.
    rows = db.execute("SELECT id FROM approvals WHERE decision IS NULL ORDER BY expires_at")
    return [approval_id for (approval_id,) in rows]


def decide(db: sqlite3.Connection, approval_id: str, decision: str, now: int) -> bool:
    thread_id, expires_at, saved = db.execute(READ, (approval_id,)).fetchone()
    if saved is not None or now > expires_at:
        return False
    db.execute(SAVE, (decision, approval_id))
    db.commit()
    db.execute(DUE, (now, thread_id))
    db.commit()
    return True


def settle(db: sqlite3.Connection, approval_id: str, now: int) -> str | None:
    thread_id, expires_at, saved = db.execute(READ, (approval_id,)).fetchone()
    if now > expires_at:
        db.execute(SAVE, ("expire", approval_id))
        saved = "expire"
    elif saved is None:
        db.execute(DUE, (expires_at, thread_id))
    db.commit()
    return saved
