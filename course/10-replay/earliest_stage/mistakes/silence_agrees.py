"""Takes a stage that neither run observed for a match.

Caught by: unknown
"""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if (stage in baseline) != (stage in treatment):
            return "unknown", stage
        if baseline.get(stage) != treatment.get(stage):
            return "differs", stage
    return "same", None
