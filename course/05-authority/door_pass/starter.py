"""Give the request and the approval their deadlines. The task is in door_pass.md."""

from typing import Any

from handrail.engine import Clock

WINDOW = 10
FRESH = 3

Record = dict[str, Any]


# TODO: none of these looks at the time, and decide does not look at the phase.
def ask(clock: Clock) -> Record:
    return {"phase": "WAITING"}


def decide(record: Record, approve: bool, tick: int, clock: Clock) -> Record:
    return record | {"phase": "APPROVED" if approve else "DENIED"}


def open_door(record: Record, clock: Clock) -> Record:
    return record | {"phase": "OPENED"} if record["phase"] == "APPROVED" else record
