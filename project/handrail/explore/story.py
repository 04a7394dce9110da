"""Rules, and the stories in which they break."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from handrail.explore.schedule import short_schedule

WIDTH = 96
MOST_STEPS_SHOWN = 14


@dataclass(frozen=True)
class Rule:
    """A promise about behaviour. `see` is the heading of the lesson section that teaches it."""

    name: str
    text: str
    see: str = ""
    weight: int = 1


# Every scenario is held to these two, whether or not it names them.
NO_ERROR = Rule("no-error", "the code must not raise an error that nothing handles")
ENDS = Rule("ends", "the run must come to an end")


class Lane(StrEnum):
    """Whose step it is: the code under test, something that stores, or the world outside."""

    CODE = "code"
    STORE = "store"
    OUTSIDE = "outside"


@dataclass(frozen=True)
class Step:
    """One line of a story. `where` is a file and line; `state` is what was saved by then.

    `line` is the line of the code under test that was running, or 0 if none was. The step that
    breaks a rule may come after that code has returned, and then has the line that it ran last.
    """

    actor: str
    text: str
    lane: Lane = Lane.CODE
    fault: bool = False
    where: str = ""
    state: str = ""
    line: int = 0


class CauseKind(StrEnum):
    """A common reason for an exception. Stored verdicts hold these values."""

    UNDECLARED_KEY = auto()
    HIDDEN_KEY = auto()
    UNSET_KEY = auto()
    EMPTY_THREAD = auto()
    EMPTY_COMMAND = auto()
    RECURSION_LIMIT = auto()
    TWO_UPDATES = auto()
    NOT_AN_UPDATE = auto()
    UNKNOWN_ROUTE = auto()
    NO_CHECKPOINTER = auto()
    SEVERAL_PAUSES = auto()
    OUTSIDE_GRAPH = auto()
    ENGINE_RECORD = auto()
    RECORD_AS_DICT = auto()
    DICT_AS_RECORD = auto()
    STANDARD_LIBRARY_ONLY = auto()


@dataclass(frozen=True)
class Cause:
    """The likely cause of an exception. `text` explains it, and ends with what to do."""

    kind: CauseKind
    text: str

    def __str__(self) -> str:
        return f"Likely cause: {self.text}"


@dataclass(frozen=True)
class Story:
    """One run that broke a rule. Its last step says how; its schedule runs it again.

    It has a `cause` if it ended with an exception whose likely cause was found.
    """

    rule: Rule
    steps: tuple[Step, ...]
    schedule: str
    cause: Cause | None = None

    @property
    def short_schedule(self) -> str:
        """The schedule as a person would type it."""
        return short_schedule(self.schedule)


def format_steps(steps: Sequence[Step], most: int = MOST_STEPS_SHOWN) -> str:
    """Number the steps and mark the faults. A long story loses its middle, but never a fault."""
    # The end gets whatever room the start and the faults leave.
    versions = (steps_to_show(steps, 3, last) for last in range(most, 3, -1))
    fitting = (each for each in versions if len(each) <= most)
    shown = next(fitting, None) or steps_to_show(steps, 3, 3)
    actor_width = max((len(steps[index].actor) for index in shown), default=0)
    digits = len(str(len(steps)))
    lines = []
    for index, step in enumerate(steps):
        if index in shown:
            lead = f"{'!' if step.fault else ' '} {index + 1:>{digits}}  "
            lines.append(_line(lead + (step.actor and f"{step.actor:<{actor_width}}  "), step))
        elif index - 1 in shown:
            lines.append(f"  {'':>{digits}}  ...")
    return "\n".join(lines)


def steps_to_show(steps: Sequence[Step], first: int, last: int) -> list[int]:
    """The indexes that a shortened story keeps: its two ends, and every fault between them."""
    return [
        index
        for index, step in enumerate(steps)
        if step.fault or index < first or index >= len(steps) - last
    ]


def _line(lead: str, step: Step) -> str:
    text = step.text if len(step.text) <= 400 else step.text[:400] + "..."
    if step.where:
        text += f"    {step.where}"
    indent = " " * len(lead)
    return textwrap.fill(
        text, WIDTH, initial_indent=lead, subsequent_indent=indent, break_on_hyphens=False
    )
