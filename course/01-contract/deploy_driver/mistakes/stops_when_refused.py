"""Returns after a refusal, and leaves an approved release unmade.

Caught by: overtaken
"""

from collections.abc import Callable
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
                if answer is None:
                    return "WAITING"
                try:
                    pipeline.decide(answer)
                except Refused:
                    return pipeline.phase()
            case "APPROVED":
                pipeline.release()
            case "LIVE" | "FAILED" | "CANCELLED":
                return phase
            case _:
                raise ValueError(f"this driver does not know the phase {phase}")
