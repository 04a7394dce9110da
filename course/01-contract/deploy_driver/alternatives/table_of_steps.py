"""Looks each step up, and reads the phase again after the slow question."""

from collections.abc import Callable
from typing import Any


def drive(pipeline: Any, ask: Callable[[], bool | None]) -> str:
    steps = {"QUEUED": pipeline.build, "BUILT": pipeline.test, "APPROVED": pipeline.release}
    while pipeline.phase() in steps:
        steps[pipeline.phase()]()
    if pipeline.phase() == "WAITING" and (answer := ask()) is not None:
        if pipeline.phase() == "WAITING":
            pipeline.decide(answer)
        return drive(pipeline, ask)
    if pipeline.phase() not in ("WAITING", "LIVE", "FAILED", "CANCELLED"):
        raise ValueError(pipeline.phase())
    return pipeline.phase()
