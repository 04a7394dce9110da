"""Checks a user's file against the Engine's contract. The file runs only inside the runner."""

from dataclasses import dataclass, replace
from pathlib import Path

from handrail.runner.command import Runner
from handrail.runner.interpreter import PACKAGE
from handrail.runner.tasks import GRAPH_LIMITS, Check
from handrail.runner.verdict import Verdict

# Named by path, because importing them takes LangGraph, which this Python may lack.
_CHECKS = str(PACKAGE / "conformance" / "checks.py")
_COMPARISON = str(PACKAGE / "conformance" / "comparison.py")


@dataclass(frozen=True)
class Divergence:
    """Where the graph and the driver diverge: the steps that both took, and the next of each."""

    shared: tuple[str, ...]
    graph: str
    driver: str


@dataclass(frozen=True)
class ConformResult:
    """The verdict on a graph, and how it compares with the hand-written driver.

    `compared` says that both ran the failing schedule. They need not have diverged in it.
    """

    verdict: Verdict
    compared: bool = False
    divergence: Divergence | None = None


def conform(file: Path, faults: int, seconds: float, schedule: str | None = None) -> ConformResult:
    """Explore the file's graph. If it fails, run that schedule again beside the driver."""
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
            return ConformResult(verdict)
        both = runner.run(replace(check, checks=_COMPARISON, schedule=verdict.story.schedule))
    if not both.passed or not both.steps or both.steps[-1].actor != "driver":
        return ConformResult(verdict, compared=both.passed)
    shared = tuple(step.text for step in both.steps if step.actor == "both")
    return ConformResult(
        verdict, True, Divergence(shared, both.steps[-2].text, both.steps[-1].text)
    )
