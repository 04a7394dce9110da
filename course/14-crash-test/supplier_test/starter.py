"""Test a supplier's refund agent. The task is in supplier_test.md."""

from collections.abc import Callable
from typing import Any

from handrail.testing import Effect, crash_test


def check(build: Callable[..., Any], bank: Any) -> None:
    refund = Effect((bank, "refund"), key="key")
    report = crash_test(build, {"order": "A-1", "amount": 40}, effects=[refund], approve="yes")
    report.assert_passed()
