"""Takes None and [] for the same observation.

Caught by: differs
"""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if not (stage in baseline and stage in treatment):
            return "unknown", stage
        if (baseline[stage] or None) != (treatment[stage] or None):
            return "differs", stage
    return "same", None
