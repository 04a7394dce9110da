"""Walk the stages, and stop at the first that is missing or unequal."""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if not (stage in baseline and stage in treatment):
            return "unknown", stage
        if baseline[stage] != treatment[stage]:
            return "differs", stage
    return "same", None
