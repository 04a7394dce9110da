"""What `handrail evidence` found: a run, or what stood in its way. Never both.

The record is the learner's own report. It lives in the sheet, so that it travels with it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ContractRun:
    """The versions and counts of one run of the contract tests."""

    langgraph: str
    python: str
    tests: int
    skipped: int
    failed: int

    @property
    def clean(self) -> bool:
        """A skip is not a pass, and neither is a suite with no tests."""
        return self.tests > 0 and self.skipped == 0 and self.failed == 0

    def as_answer(self) -> dict[str, object]:
        return {"outcome": "ran"} | vars(self)

    def __str__(self) -> str:
        return (
            f"ran on LangGraph {self.langgraph}, Python {self.python}: "
            f"{self.tests} tests, {self.skipped} skipped, {self.failed} failed"
        )


@dataclass(frozen=True)
class Blocker:
    """Why the contract tests could not be run."""

    reason: str

    def as_answer(self) -> dict[str, object]:
        return {"outcome": "blocked", "blocker": self.reason}

    def __str__(self) -> str:
        return f"not run: {self.reason}"


def read_record(answer: object) -> ContractRun | Blocker | None:
    """The record in a sheet's answer, or None if `handrail evidence` did not write it."""
    match answer:
        case {"outcome": "blocked", "blocker": str(reason)}:
            return Blocker(reason)
        case {"outcome": "ran", "langgraph": str(langgraph), "python": str(python), **counts}:
            given = [counts.get(name) for name in ("tests", "skipped", "failed")]
            whole = [count for count in given if type(count) is int and count >= 0]
            if langgraph and len(whole) == len(counts) == 3:
                return ContractRun(langgraph, python, *whole)
    return None
