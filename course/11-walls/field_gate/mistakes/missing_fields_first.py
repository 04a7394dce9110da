"""Names a missing field ahead of an earlier one that is wrong.

Caught by: fields
"""

import json


def judge(report: str, status: str | None) -> str:
    if status is None:
        return "unreadable"
    try:
        fields = json.loads(status)
    except ValueError:
        return "unreadable"
    if not isinstance(fields, dict):
        return "unreadable"
    for name in ("state", "tests_run", "tests_failed"):
        if name not in fields:
            return name
    ran, failed = fields.get("tests_run"), fields.get("tests_failed")
    if fields.get("state") != "done":
        return "state"
    if type(ran) is not int or ran < 1:
        return "tests_run"
    if type(failed) is not int or failed != 0:
        return "tests_failed"
    return "pass"
