"""Tries to deliver a text message, a limited number of times. The task is in sms_counter.md."""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    if outcome := store.get(message_id, None):
        return outcome
    outcome = "gave_up"
    for _ in range(limit):
        if send():
            outcome = "sent"
            break
    store.put(message_id, outcome)
    return outcome
