"""The order is the one input that survives a crash, so it is the key."""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    bank.pay(order, amount)
