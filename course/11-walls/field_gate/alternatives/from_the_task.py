"""A table of one test for each field, tried in order."""

import json

FIELDS = {
    "state": lambda value: value == "done",
    "tests_run": lambda value: type(value) is int and value >= 1,
    "tests_failed": lambda value: type(value) is int and value == 0,
}


def judge(report: str, status: str | None) -> str:
    try:
        fields = json.loads(status or "")
    except (ValueError, RecursionError):
        return "unreadable"
    if not isinstance(fields, dict):
        return "unreadable"
    return next((name for name, good in FIELDS.items() if not good(fields.get(name))), "pass")
