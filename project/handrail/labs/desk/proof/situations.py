"""The steps that are killed, how a run is then seen to its end, and what must hold there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from handrail.engine import (
    FINAL,
    QUESTION,
    REVIEWER,
    Budget,
    Job,
    ManualClock,
    Phase,
    Planner,
    always_lookup,
    lookup,
    museum_planner,
)
from handrail.labs.desk.desk import Desk

RUN = "run-1"
Step = Callable[[Desk], object]


def ask(desk: Desk) -> object:
    return desk.ask(QUESTION, RUN)


def deciding(revision: int, approve: bool = True) -> Step:
    return lambda desk: desk.decide(RUN, revision, REVIEWER, approve)


def _too_late(desk: Desk) -> object:
    desk.engine.clock = ManualClock(99)
    return deciding(1)(desk)


@dataclass(frozen=True)
class Situation:
    """`victim` is the step that is killed. Unless it is the ask, an ask came first."""

    victim: Step
    planner: Planner = museum_planner
    budget: Budget = field(default_factory=Budget)

    def parts(self, count: Callable[[str], object]) -> dict[str, Any]:
        """The Engine's parts. `count` hears of each real call, and does not die with the desk."""

        def planner(job: Job) -> object:
            count("P")
            return self.planner(job)

        def tool(topic: str) -> str:
            count("T")
            return lookup(topic)

        # The clock stands still, so that a real run and a simulated one can be equal in full.
        clock = ManualClock(5)
        return {
            "planner": planner,
            "tools": {"lookup": tool},
            "budget": self.budget,
            "clock": clock,
        }


SITUATIONS = {
    "ask": Situation(ask),
    "ask, with a planner that never stops": Situation(ask, always_lookup, Budget(tool_calls=2)),
    "ask, with no budget to spare": Situation(ask, budget=Budget(planner_steps=2, tool_calls=1)),
    "revise": Situation(lambda desk: desk.revise(RUN, "Please ask at the front desk.")),
    "approve": Situation(deciding(1)),
    "reject": Situation(deciding(1, approve=False)),
    "approve a stale revision": Situation(deciding(0)),
    "approve too late": Situation(_too_late),
}


@dataclass(frozen=True)
class Ending:
    """The job that the kill left, if any, and all that is known once the run is over."""

    left: Job | None
    job: Job
    events: tuple[str, ...]
    calls: str


def saved(desk: Desk) -> Job | None:
    return desk.engine.store.load(RUN)


def see_through(desk: Desk) -> None:
    """What a person does after a kill: resume, or ask again if nothing was saved, then approve."""
    job = (desk.resume(RUN) if saved(desk) else desk.ask(QUESTION, RUN)).job
    if job.phase is Phase.REVIEW:
        deciding(job.revision)(desk)


def ending(desk: Desk, left: Job | None, calls: str) -> Ending:
    events = tuple(event.kind for event in desk.engine.history(RUN))
    return Ending(left, desk.engine.load(RUN), events, calls)


def broken_promises(situation: Situation, end: Ending) -> list[str]:
    job, left = end.job, end.left
    receipts = end.events.count("finalized")
    promises = {
        "a run was lost": left is not None or situation.victim is ask,
        "a run was started twice": end.events.count("started") == 1,
        "a run could not be finished": job.phase in FINAL,
        "a saved decision was lost": left is None or left.decision in (None, job.decision),
        "the planner's budget was exceeded": (
            end.calls.count("P") <= job.planner_steps <= job.budget.planner_steps
        ),
        "the tool's budget was exceeded": (
            end.calls.count("T") <= job.tool_calls <= job.budget.tool_calls
        ),
        "a receipt was doubled or lost": (
            receipts == (job.receipt is not None) == (job.phase is Phase.FINALIZED)
        ),
    }
    return [broken for broken, kept in promises.items() if not kept]
