"""Decides whether a worker's upgrade may go on to be committed."""

import json


def judge(report: str, status: str | None) -> str:
    for line in report.lower().splitlines():
        if line.startswith(("warning", "error", "fail")):
            return "tests_failed"
    return "pass"
