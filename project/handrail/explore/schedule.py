"""A schedule is the option taken at each choice of one run, written like 0.0.2.

Past its end every choice takes the first, benign option, so trailing zeros are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

Schedule = tuple[int, ...]


class BadSchedule(ValueError):
    """A schedule is misspelt, or asks for an option that the run does not offer."""


class ChoiceKind(StrEnum):
    """What it means to take any option of a choice but the first."""

    FAULT = "fault"  # It counts against the bound on faults.
    CASE = "case"  # It is free, and combines with everything.
    VARIATION = "variation"  # It is an unusual input. A run has at most one.


@dataclass(frozen=True)
class Choice:
    """One question that a run asked.

    A variation lists the options that are `tried`, and the `most_faults` that may come with it.
    A crash point can have a digest of the `state` that a crash would leave, after so many `steps`.
    """

    name: str
    options: int
    kind: ChoiceKind
    tried: Sequence[int] = field(default=(), compare=False)
    most_faults: int = 0
    state: str = field(default="", compare=False)
    steps: int = field(default=0, compare=False)


def format_schedule(schedule: Sequence[int]) -> str:
    options = list(schedule)
    while options and options[-1] == 0:
        options.pop()
    return ".".join(map(str, options)) or "0"


def parse_schedule(text: str) -> Schedule:
    parts = text.strip().split(".")
    if not all(part.isdecimal() and len(part) < 200 for part in parts):
        raise BadSchedule(f"{text!r} is not a schedule: write numbers and dots, such as 0.0.2")
    return tuple(int(part) for part in parts)
