"""The planning cycle and its exits, read from the histories of real runs."""

from collections.abc import Iterator
from itertools import pairwise

from handrail.authoring import Diagram
from handrail.engine import QUESTION, Budget, Engine, always_lookup


def moves(engine: Engine) -> Iterator[tuple[str, str, str]]:
    """Run a job until it leaves the cycle. A stop is labelled with its cause."""
    job = engine.start("diagram", QUESTION)
    steps = {"ACTIVE": engine.plan, "RESERVED": engine.invoke}
    while job.phase in steps:
        job = steps[job.phase]("diagram")
    cause = (job.stop_reason or "").partition(":")[0]
    for before, after in pairwise(engine.history("diagram")):
        target = "on to REVIEW" if after.phase == "REVIEW" else after.phase.value
        yield before.phase.value, cause if after.kind == "stopped" else after.kind, target


DIAGRAMS = {
    "cycle_03": Diagram(
        "The planning cycle, and the two budgets that lead out of it",
        [
            *moves(Engine()),
            *moves(Engine(planner=always_lookup)),
            *moves(Engine(planner=always_lookup, budget=Budget(planner_steps=2))),
        ],
        places={
            "ACTIVE": (1.2, 0),
            "RESERVED": (0, 0),
            "on to REVIEW": (2.3, 0),
            "STOPPED": (1.2, 1.2),
        },
        bends={("ACTIVE", "RESERVED"): 18, ("RESERVED", "ACTIVE"): 18},
    )
}
