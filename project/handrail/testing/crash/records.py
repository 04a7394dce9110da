"""What a run leaves behind. The rules, and a user's own, are judged on these records."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Question:
    """A pause that the reviewer answered. `place` names the task that asked, in any run."""

    value: Any
    approved: bool
    answer: Any = None
    node: str = ""
    place: str = field(default="", repr=False)
    where: str = field(default="", repr=False)


@dataclass(frozen=True)
class Call:
    """One call of an effect. It was made when `answered` questions had been answered.

    `number` counts the calls of this effect since its task last started.
    """

    effect: str
    arguments: dict[str, Any]
    key: Any = None
    node: str = ""
    answered: int = field(default=0, repr=False)
    place: str = field(default="", repr=False)
    number: int = field(default=0, repr=False)
    where: str = field(default="", repr=False)


@dataclass(frozen=True)
class RunRecord:
    """A run that came to its end.

    `calls` took effect, and `dropped` were turned away for their key. `store` maps a namespace
    and a key to a value.
    """

    calls: tuple[Call, ...]
    dropped: tuple[Call, ...]
    questions: tuple[Question, ...]
    state: Any
    store: dict[tuple[tuple[str, ...], str], Any]
