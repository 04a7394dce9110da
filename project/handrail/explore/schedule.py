"""A schedule is the option taken at each choice of one run, written like 0.0.2.

Past its end every choice takes the first, benign option, so trailing zeros are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

Schedule = tuple[int, ...]


class BadSchedule(ValueError):
    """A schedule is misspelt, or asks for an option that the run does not offer."""


@dataclass(frozen=True)
class Choice:
    """One question that a run asked. In a free choice no option counts as a fault."""

    name: str
    options: int
    free: bool


def format_schedule(schedule: Sequence[int]) -> str:
    options = list(schedule)
    while options and options[-1] == 0:
        options.pop()
    return ".".join(map(str, options)) or "0"


def parse_schedule(text: str) -> Schedule:
    parts = text.strip().split(".")
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise BadSchedule(f"{text!r} is not a schedule: write numbers and dots, such as 0.0.2")
    return tuple(int(part) for part in parts)
