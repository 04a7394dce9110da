"""Judges a worker's result by its status, and leaves the report to people."""

import json


def judge(report: str, status: str | None) -> str:
    if status is None:
        return "unreadable"
    try:
        fields = json.loads(status)
    except (ValueError, RecursionError):
        # Brackets that nest too deeply for the parser raise RecursionError.
        return "unreadable"
    if not isinstance(fields, dict):
        return "unreadable"
    ran, failed = fields.get("tests_run"), fields.get("tests_failed")
    if fields.get("state") != "done":
        return "state"
    if type(ran) is not int or ran < 1:
        return "tests_run"
    if type(failed) is not int or failed != 0:
        return "tests_failed"
    return "pass"
