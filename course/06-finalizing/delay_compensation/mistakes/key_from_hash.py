"""Makes the key with hash(), which differs in every process.

Caught by: paid-once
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
        saved[paid] = pay(str(hash(claim)), passenger, cents)
    if message not in saved:
        # This is what stays true if the process dies from here on.
        saved[message] = "unknown"
        notify(passenger, saved[paid])
        saved[message] = "sent"
    return saved[paid], saved[message]
