"""Keeps one record for each message: the tries paid for, and whether one got through."""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    record = store.get(message_id, {"tries": 0, "sent": False})
    while not record["sent"] and record["tries"] < limit:
        record["tries"] += 1
        store.put(message_id, record)
        if send():
            record["sent"] = True
            store.put(message_id, record)
    return "sent" if record["sent"] else "gave_up"
