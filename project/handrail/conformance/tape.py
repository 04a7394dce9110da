"""A record of one run: what the code did to the Engine, and what the world did in between.

The same world can then be played to the hand-written driver, to see what it does instead.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from handrail.engine import Budget, Event, Job, Planner, Refused


@dataclass(frozen=True)
class Tick:
    now: int


@dataclass(frozen=True)
class Write:
    """Someone else moved the job."""

    job: Job
    event: Event


@dataclass(frozen=True)
class Answer:
    value: object


class Restart:
    """The process died. An answer that was already sent may still reach the next one."""


class AnswerLost:
    """The caller began again, so no earlier answer is on its way."""


Happening = Tick | Write | Answer | Restart | AnswerLost


@dataclass
class Tape:
    """`after[n]` is what happened once `n` steps had been taken."""

    run_id: str
    planner: Planner
    budget: Budget
    steps: list[str] = field(default_factory=list)
    after: dict[int, list[Happening]] = field(default_factory=lambda: defaultdict(list))

    def happen(self, happening: Happening) -> None:
        self.after[len(self.steps)].append(happening)


# A step is compared by its words, so the graph's and the driver's are both worded here.


def asks(request: object) -> str:
    return f"asks for a decision, showing {_sorted(request)!r}"


def hands_over(decision: object) -> str:
    return f"gives Engine.review {_sorted(decision)!r}"


def is_refused(refusal: Refused) -> str:
    return f"is refused ({refusal.reason})"


def ends(job: Job) -> str:
    return f"ends, with the job {job.phase}"


def _sorted(value: object) -> object:
    return dict(sorted(value.items(), key=repr)) if isinstance(value, dict) else value
