"""Claims a numbered ticket before each try."""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    if store.get(f"{message_id}/sent"):
        return "sent"
    for number in range(limit):
        ticket = f"{message_id}/try/{number}"
        if store.get(ticket) is None:
            store.put(ticket, "used")
            if send():
                store.put(f"{message_id}/sent", True)
                return "sent"
    return "gave_up"
