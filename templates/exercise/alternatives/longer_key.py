"""Any key works that depends on the order alone."""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    bank.pay(f"refund of {order}", amount)
