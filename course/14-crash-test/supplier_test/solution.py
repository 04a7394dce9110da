"""An acceptance test for any refund agent."""

from collections.abc import Callable
from typing import Any

from handrail.testing import Effect, RunRecord, crash_test


def pays_what_was_requested(run: RunRecord) -> bool:
    made = [(call.arguments["order"], call.arguments["amount"]) for call in run.calls]
    return made in ([], [("A-1", 40)])


def check(build: Callable[..., Any], bank: Any) -> None:
    refund = Effect((bank, "refund"), key="key", needs_approval=True, stand_in="receipt")
    report = crash_test(
        build,
        {"order": "A-1", "amount": 40},
        effects=[refund],
        approve="yes",
        reject="no",
        inject=["crash", "timeout"],
        rules=[pays_what_was_requested],
    )
    report.assert_passed()
