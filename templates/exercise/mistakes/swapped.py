"""The arguments are the wrong way round.

Caught by: paid
"""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    bank.pay(amount, order)
