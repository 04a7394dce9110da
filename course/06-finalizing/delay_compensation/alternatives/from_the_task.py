"""Save the answer that a restart should give: "unknown" before the message, "sent" after it."""

import json
from collections.abc import Callable, MutableMapping

Pay = Callable[[str, str, int], str]
Notify = Callable[[str, str], None]


def settle(
    claim: str,
    passenger: str,
    cents: int,
    saved: MutableMapping[str, str],
    pay: Pay,
    notify: Notify,
) -> tuple[str, str]:
    if claim not in saved:
        reference = pay(f"claim/{claim}", passenger, cents)
        saved[claim] = json.dumps([reference, "unknown"])
        notify(passenger, reference)
        saved[claim] = json.dumps([reference, "sent"])
    reference, status = json.loads(saved[claim])
    return reference, status
