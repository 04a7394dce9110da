"""Refund an order once, however often the process crashes."""

from typing import Any


def refund(order: str, amount: int, bank: Any) -> None:
    """Ask the bank to pay."""
