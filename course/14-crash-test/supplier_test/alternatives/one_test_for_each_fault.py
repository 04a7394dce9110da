"""Tests each kind of fault alone, and compares the arguments in the stand-in's own record."""

from typing import Any

from handrail.testing import Effect, crash_test


def check(build: Any, bank: Any) -> None:
    seen = set()

    def refund(order: str, amount: int, key: str) -> str:
        seen.add((order, amount))
        return "ok"

    for fault in ("timeout", "crash"):
        report = crash_test(
            build,
            {"order": "Z9", "amount": 1250},
            effects=Effect(bank.refund, "key", True, stand_in=refund),
            approve=lambda question: "yes",
            reject=lambda question: "no",
            inject=[fault],
            rules={"at most one refund": lambda run: len(run.calls) <= 1},
        )
        assert report.outcome == "passed", report
    assert seen == {("Z9", 1250)}
