"""Judges by the count, and so calls a success on the last try a failure.

Caught by: truthful
"""

from collections.abc import Callable
from typing import Any


def deliver(message_id: str, limit: int, store: Any, send: Callable[[], bool]) -> str:
    record = store.get(message_id, {"tries": 0, "sent": False})
    while not record["sent"] and record["tries"] < limit:
        record["tries"] += 1
        # Saved first: if the process dies during the send, the try has still been counted.
        store.put(message_id, record)
        record["sent"] = send()
    store.put(message_id, record)
    return "sent" if record["tries"] < limit else "gave_up"
