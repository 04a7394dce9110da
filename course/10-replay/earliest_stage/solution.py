"""Find the first stage at which two runs part, or at which nobody can say."""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    for stage in stages:
        if stage not in baseline or stage not in treatment:
            return "unknown", stage
        if baseline[stage] != treatment[stage]:
            return "differs", stage
    return "same", None
