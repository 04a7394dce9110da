"""What came of a task."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from handrail.explore import Lane, Rule, Step, Story


class Status(StrEnum):
    """The runner gives the first five. The rest describe a file that was not run."""

    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    BLOCKED = "blocked"
    UNTOUCHED = "untouched"
    MISSING = "missing"
    PENDING = "pending"


@dataclass(frozen=True)
class Verdict:
    """`message` says in a sentence or two what happened. `stories` has the shortest one first.

    `rules` are all that the check holds code to, and `exercised` names those it got to judge.
    `steps` is the run of a single schedule that was asked for; `output` is a script's.
    """

    status: Status
    message: str
    schedules: int = 0
    faults: int = 0
    stories: tuple[Story, ...] = ()
    rules: tuple[Rule, ...] = ()
    exercised: tuple[str, ...] = ()
    benign_passed: bool = False
    steps: tuple[Step, ...] = ()
    output: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def story(self) -> Story | None:
        return self.stories[0] if self.stories else None


def encode_verdict(verdict: Verdict) -> str:
    return json.dumps(verdict, default=vars)


def decode_verdict(text: str | bytes) -> Verdict:
    fields = json.loads(text)
    fields["status"] = Status(fields["status"])
    fields["stories"] = tuple(
        Story(Rule(**story["rule"]), _steps(story["steps"]), story["schedule"])
        for story in fields["stories"]
    )
    fields["rules"] = tuple(Rule(**rule) for rule in fields["rules"])
    fields["exercised"] = tuple(fields["exercised"])
    fields["steps"] = _steps(fields["steps"])
    fields["output"] = tuple(fields["output"])
    return Verdict(**fields)


def _steps(steps: list[dict[str, Any]]) -> tuple[Step, ...]:
    for step in steps:
        step["lane"] = Lane(step["lane"])
    return tuple(Step(**step) for step in steps)
