"""Takes an empty observation for none at all.

Caught by: same
"""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if not baseline.get(stage) or not treatment.get(stage):
            return "unknown", stage
        if baseline[stage] != treatment[stage]:
            return "differs", stage
    return "same", None
