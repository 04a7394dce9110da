"""What an exploration found."""

import textwrap
from dataclasses import dataclass
from enum import StrEnum

from handrail.explore.story import WIDTH, Story, format_steps


class Outcome(StrEnum):
    """How a search ended. Only the first is a pass."""

    PASSED = "passed"
    FAILED = "failed"
    NOT_DETERMINISTIC = "not_deterministic"
    OUT_OF_TIME = "out_of_time"
    # Only `crash_test` gives these two.
    HUNG = "hung"
    NOT_REACHED = "not_reached"


@dataclass(frozen=True)
class Report:
    """The result of `explore`. `stories` has the shortest for each broken rule, shortest first."""

    outcome: Outcome
    schedules: int
    faults: int
    stories: tuple[Story, ...] = ()
    exercised: frozenset[str] = frozenset()
    benign_passed: bool = False
    difference: str = ""
    offered_faults: bool = True

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def story(self) -> Story | None:
        return self.stories[0] if self.stories else None

    def assert_passed(self) -> None:
        """For tests: raise AssertionError, with the story, unless every schedule passed."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(str(self))

    def __str__(self) -> str:
        tried = counted(self.schedules, "schedule")
        if self.outcome is Outcome.NOT_DETERMINISTIC:
            return (
                f"the code is not deterministic\n\nGiven the same choices, {self.difference}.\n"
                "Look for randomness, the real clock, or state kept outside the run."
            )
        if self.story is not None:
            cause = f"{textwrap.fill(str(self.story.cause), WIDTH)}\n\n" if self.story.cause else ""
            return (
                f"{self.story.rule.text}\n\n{format_steps(self.story.steps)}\n\n{cause}"
                f"Shortest of {tried} tried. Its schedule is {self.story.short_schedule}."
            )
        if self.outcome is Outcome.OUT_OF_TIME:
            return f"time ran out after {tried}; none broke a rule, but the rest were not tried"
        if self.faults == 0:
            return f"every case passed ({self.schedules} tried)"
        if not self.offered_faults:
            return (
                f"no fault was ever offered, so only runs without one passed ({tried}). "
                "Offer faults with world.crash_point inside a process, or with world.choose."
            )
        return f"every schedule up to {counted(self.faults, 'fault')} passed ({tried})"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
