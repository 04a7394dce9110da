"""Treats the operator's no as no answer.

Caught by: to-the-end
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from handrail.engine import Refused


def drive(pipeline: Any, ask: Callable[[], bool | None]) -> str:
    while True:
        phase: str = pipeline.phase()
        match phase:
            case "QUEUED":
                pipeline.build()
            case "BUILT":
                pipeline.test()
            case "WAITING":
                answer = ask()
                if not answer:
                    return "WAITING"
                # If someone else has decided, the next turn finds out what.
                with suppress(Refused):
                    pipeline.decide(answer)
            case "APPROVED":
                pipeline.release()
            case "LIVE" | "FAILED" | "CANCELLED":
                return phase
            case _:
                raise ValueError(f"this driver does not know the phase {phase}")
