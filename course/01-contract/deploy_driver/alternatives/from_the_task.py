"""Reads the phase on every turn, and matches it to its step."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from handrail.engine import Refused


def drive(pipeline: Any, ask: Callable[[], bool | None]) -> str:
    while True:
        phase: str = pipeline.phase()
        match phase:
            case "LIVE" | "FAILED" | "CANCELLED":
                return phase
            case "QUEUED":
                pipeline.build()
            case "BUILT":
                pipeline.test()
            case "APPROVED":
                pipeline.release()
            case "WAITING":
                answer = ask()
                if answer is None:
                    return phase
                with suppress(Refused):
                    pipeline.decide(answer)
            case _:
                raise ValueError(f"unknown phase {phase}")
