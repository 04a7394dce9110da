"""The hand-written loop. It is the baseline: a graph over the Engine must behave as this does."""

from collections.abc import Callable
from typing import Any

from handrail.engine.engine import Engine
from handrail.engine.errors import Refused
from handrail.engine.job import Job, Phase


def drive(engine: Engine, run_id: str, decide: Callable[[dict[str, Any]], object]) -> Job:
    """Run a started job until it ends, or until a decision is refused and it waits for another."""
    job = engine.load(run_id)
    while True:
        match job.phase:
            case Phase.ACTIVE:
                job = engine.plan(run_id)
            case Phase.RESERVED:
                job = engine.invoke(run_id)
            case Phase.REVIEW:
                try:
                    job = engine.review(run_id, decide(engine.review_request(run_id)))
                except Refused:
                    return engine.load(run_id)
            case Phase.APPROVED:
                job = engine.finalize(run_id)
            case _:
                return job
