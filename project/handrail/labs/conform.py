"""Holds someone's own file to the Engine's contract. The file runs only inside the runner."""

from dataclasses import dataclass, replace
from pathlib import Path

from handrail.runner.command import Runner
from handrail.runner.interpreter import PACKAGE
from handrail.runner.tasks import GRAPH_LIMITS, Check
from handrail.runner.verdict import Verdict

# Named by path, because importing the kit takes LangGraph, which this Python may lack.
_CHECKS = str(PACKAGE / "conformance" / "checks.py")
_COMPARISON = str(PACKAGE / "conformance" / "comparison.py")


@dataclass(frozen=True)
class Parting:
    """The steps that the graph and the driver both took, and the next step of each."""

    shared: tuple[str, ...]
    graph: str
    driver: str


@dataclass(frozen=True)
class Finding:
    """`compared` says that both ran the failing schedule. They may still not have parted."""

    verdict: Verdict
    compared: bool = False
    parting: Parting | None = None


def conform(file: Path, faults: int, seconds: float, schedule: str | None = None) -> Finding:
    check = Check(
        _CHECKS,
        file.read_bytes(),
        str(file),
        replace(GRAPH_LIMITS, total=seconds),
        needs_graph=True,
        faults=faults,
        schedule=schedule,
        may_use_reference=True,
        folder=str(file.resolve().parent),
    )
    with Runner() as runner:
        verdict = runner.run(check)
        if verdict.story is None:
            return Finding(verdict)
        both = runner.run(replace(check, checks=_COMPARISON, schedule=verdict.story.schedule))
    if not both.passed or not both.steps or both.steps[-1].actor != "driver":
        return Finding(verdict, compared=both.passed)
    shared = tuple(step.text for step in both.steps if step.actor == "both")
    return Finding(verdict, True, Parting(shared, both.steps[-2].text, both.steps[-1].text))
