"""Joins the id and the number of the try with nothing between, so two messages share a key.

Caught by: no-waste
"""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    if store.get(f"{message_id}sent"):
        return "sent"
    for number in range(1, limit + 1):
        if store.get(f"{message_id}{number}"):
            continue
        store.put(f"{message_id}{number}", True)
        if send():
            store.put(f"{message_id}sent", True)
            return "sent"
    return "gave_up"
