"""Every order has the same key, so only the first is paid.

Caught by: paid
"""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    bank.pay("refund", amount)
