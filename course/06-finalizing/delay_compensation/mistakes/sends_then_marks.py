"""Treats the message as it treats the bank.

Caught by: told-once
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
    if paid not in saved:
        saved[paid] = pay(claim, passenger, cents)
    if message not in saved:
        notify(passenger, saved[paid])
        saved[message] = "sent"
    return saved[paid], saved[message]
