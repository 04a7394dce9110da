"""Takes the mark of any claim whose id starts with this one's.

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
    paid, message = f"{claim}/reference", f"message/{claim}"
    if paid not in saved:
        saved[paid] = pay(claim, passenger, cents)
    if not any(key.startswith(message) for key in saved):
        # This is what stays true if the process dies from here on.
        saved[message] = "unknown"
        notify(passenger, saved[paid])
        saved[message] = "sent"
    return saved[paid], saved.get(message, "unknown")
