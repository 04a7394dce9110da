"""Make this safe to run again. The task is in delay_compensation.md."""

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
    # TODO: this is right only if it runs once, to its end.
    saved["payments"] = str(int(saved.get("payments", "0")) + 1)
    reference = pay(f"payment-{saved['payments']}", passenger, cents)
    notify(passenger, reference)
    return reference, "sent"
