"""A retry gets a new key, so the bank pays again.

Caught by: once
"""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    bank.pay(bank.new_key(), amount)
