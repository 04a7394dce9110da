"""Keeps every message's tries under one key.

Caught by: no-waste
"""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    if outcome := store.get(message_id, None):
        return outcome
    outcome = "gave_up"
    while outcome != "sent" and (tries := store.get("tries", 0)) < limit:
        store.put("tries", tries + 1)
        if send():
            outcome = "sent"
    store.put(message_id, outcome)
    return outcome
