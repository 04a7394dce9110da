"""Keep one last live tick, which an approval can only bring forward."""

from typing import Any

from handrail.engine import Clock

WINDOW = 10
FRESH = 3

Record = dict[str, Any]


def aged(record: Record, now: int) -> Record:
    if record["phase"] in ("WAITING", "APPROVED") and now > record["until"]:
        return record | {"phase": "EXPIRED"}
    return record


def ask(clock: Clock) -> Record:
    now = clock.now()
    return {"phase": "WAITING", "asked": now, "until": now + WINDOW}


def decide(record: Record, approve: bool, tick: int, clock: Clock) -> Record:
    now = clock.now()
    record = aged(record, now)
    if record["phase"] != "WAITING" or not record["asked"] <= tick <= now:
        return record
    if not approve:
        return record | {"phase": "DENIED"}
    return record | {"phase": "APPROVED", "until": min(record["until"], now + FRESH)}


def open_door(record: Record, clock: Clock) -> Record:
    record = aged(record, clock.now())
    return record | {"phase": "OPENED"} if record["phase"] == "APPROVED" else record
