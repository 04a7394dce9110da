"""A schedule is the option taken at each choice of one run, written like 0.0.2.

Past its end every choice takes the first, benign option, so trailing zeros are left out. For
people, a row of equal options is written short: 0x11.1 is eleven zeros and then a 1.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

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


def short_schedule(schedule: str) -> str:
    """Write each row of more than three equal options once, with its length."""
    rows = [(option, len(list(row))) for option, row in groupby(schedule.split("."))]
    return ".".join(f"{n}x{count}" if count > 3 else ".".join([n] * count) for n, count in rows)


def parse_schedule(text: str) -> Schedule:
    """Read a schedule in its long form or its short one. Raises BadSchedule."""
    options: list[int] = []
    for part in text.strip().split("."):
        row = re.fullmatch(r"(\d{1,199})(?:[xX]([1-9]\d{0,5}))?", part)
        if row is None:
            raise BadSchedule(
                f"{text!r} is not a schedule: write numbers and dots, such as 0.0.2 or 0x11.1"
            )
        options += [int(row[1])] * int(row[2] or 1)
    return tuple(options)
