"""Lets a late approval outlive the request.

Caught by: deadline
"""

from typing import Any

from handrail.engine import Clock

WINDOW = 10
FRESH = 3

Record = dict[str, Any]


def ask(clock: Clock) -> Record:
    now = clock.now()
    return {"phase": "WAITING", "asked_at": now, "deadline": now + WINDOW}


def decide(record: Record, approve: bool, tick: int, clock: Clock) -> Record:
    now = clock.now()
    record = expire(record, now)
    if record["phase"] != "WAITING" or not record["asked_at"] <= tick <= now:
        return record
    if not approve:
        return record | {"phase": "DENIED"}
    return record | {"phase": "APPROVED", "deadline": now + FRESH}


def open_door(record: Record, clock: Clock) -> Record:
    record = expire(record, clock.now())
    return record | {"phase": "OPENED"} if record["phase"] == "APPROVED" else record


def expire(record: Record, now: int) -> Record:
    if record["phase"] in ("WAITING", "APPROVED") and now > record["deadline"]:
        return record | {"phase": "EXPIRED"}
    return record
