"""Sets the mark before the payment, so that a slow bank costs the passenger a message.

Caught by: honest
"""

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
    paid, message = f"{claim}/reference", f"{claim}/message"
    first = message not in saved
    if first:
        saved[message] = "unknown"
    if paid not in saved:
        saved[paid] = pay(claim, passenger, cents)
    if first:
        notify(passenger, saved[paid])
        saved[message] = "sent"
    return saved[paid], saved[message]
