"""Saves when things happened, works out ages from that, and changes the record in place."""

from typing import Any

from handrail.engine import Clock

LIMITS = {"WAITING": {"asked": 10}, "APPROVED": {"asked": 10, "decided": 3}}


def ask(clock: Clock) -> dict[str, Any]:
    return {"phase": "WAITING", "asked": clock.now()}


def phase_now(record: dict[str, Any], clock: Clock) -> str:
    for event, limit in LIMITS.get(record["phase"], {}).items():
        if clock.now() - record[event] > limit:
            record["phase"] = "EXPIRED"
    return str(record["phase"])


def decide(record: dict[str, Any], approve: bool, tick: int, clock: Clock) -> dict[str, Any]:
    if phase_now(record, clock) == "WAITING" and tick in range(record["asked"], clock.now() + 1):
        record.update(phase="APPROVED" if approve else "DENIED", decided=clock.now())
    return record


def open_door(record: dict[str, Any], clock: Clock) -> dict[str, Any]:
    if phase_now(record, clock) == "APPROVED":
        record["phase"] = "OPENED"
    return record
