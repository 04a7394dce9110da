"""The fields and their tests stand in one table."""

import json

TESTS = {
    "state": lambda value: value == "done",
    "tests_run": lambda value: type(value) is int and value > 0,
    "tests_failed": lambda value: type(value) is int and not value,
}


def judge(report: str, status: str | None) -> str:
    try:
        fields = {**json.loads(status or "")}
    except (TypeError, ValueError, RecursionError):
        return "unreadable"
    return next((name for name, holds in TESTS.items() if not holds(fields.get(name))), "pass")
