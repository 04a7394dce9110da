"""Compares reprs, so equal dicts in another order differ.

Caught by: same
"""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if not (stage in baseline and stage in treatment):
            return "unknown", stage
        if repr(baseline[stage]) != repr(treatment[stage]):
            return "differs", stage
    return "same", None
