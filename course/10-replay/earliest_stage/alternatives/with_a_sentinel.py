"""Marks each run's gaps with an object that equals nothing else."""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    gap, other_gap = object(), object()
    parted = (s for s in stages if baseline.get(s, gap) != treatment.get(s, other_gap))
    stage = next(parted, None)
    if stage is None:
        return "same", None
    return ("differs" if stage in baseline and stage in treatment else "unknown"), stage
