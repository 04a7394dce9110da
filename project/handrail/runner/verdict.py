"""The result of a task, and how it is read from the process that did the task."""

import json
import os
import re
import signal
from dataclasses import dataclass, replace
from enum import StrEnum
from mmap import mmap
from typing import Any

from handrail.explore import Lane, Rule, Step, Story
from handrail.explore.story import Cause, CauseKind
from handrail.runner.tasks import Task

MOST_BYTES = 16 << 20

_FAULTHANDLER_TIMEOUT = b"Timeout ("
_SIGKILL = 9  # What the kernel sends when the machine runs out of memory.


class Status(StrEnum):
    """How a piece of work fared. The runner gives the first five; the rest were not run."""

    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    BLOCKED = "blocked"
    UNTOUCHED = "untouched"
    MISSING = "missing"
    PENDING = "pending"


class Flag(StrEnum):
    """Why an instructor should look at a verdict. Stored verdicts hold these values."""

    TAMPERED = "tampered"
    UNJUDGED = "unjudged"
    ENCODING = "encoding"
    REFERENCE = "reference"


@dataclass(frozen=True)
class Verdict:
    """The result of one task.

    `message` says in a sentence or two what happened. `stories` has the shortest one first.
    `rules` are all that the check holds code to, and `exercised` names those it got to judge.
    `steps` is the run of a single schedule that was asked for; `output` is a script's.
    A `retryable` verdict can come from a busy, suspended or full machine, and not from the code.
    `cause` is the likely cause of an error that left no story. A story has its own.
    `hidden` names the rules whose stories come from hidden checks.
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
    retryable: bool = False
    cause: Cause | None = None
    hidden: tuple[str, ...] = ()
    flag: Flag | None = None

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def story(self) -> Story | None:
        return self.stories[0] if self.stories else None


GARBLED = Verdict(Status.ERROR, "your code interfered with its check's verdict", flag=Flag.TAMPERED)


def with_hidden(public: Verdict, hidden: Verdict) -> Verdict:
    """One verdict from those of an exercise's checks and of its hidden checks.

    A rule that both have is one rule. If both break it, the story that a learner can run is kept.
    """
    known = {rule.name for rule in public.rules}
    broken = {story.rule.name for story in public.stories}
    stories = [story for story in hidden.stories if story.rule.name not in broken]
    tested = hidden.exercised if hidden.passed or hidden.benign_passed else ()
    return replace(
        hidden if public.passed and not hidden.passed else public,
        schedules=public.schedules + hidden.schedules,
        stories=(*public.stories, *stories),
        rules=(*public.rules, *(rule for rule in hidden.rules if rule.name not in known)),
        exercised=tuple(sorted({*public.exercised, *tested})),
        benign_passed=public.benign_passed,
        retryable=hidden.retryable,
        flag=hidden.flag,
        hidden=tuple(story.rule.name for story in stories),
    )


def encode_verdict(verdict: Verdict) -> str:
    return json.dumps(verdict, default=vars)


def decode_verdict(text: str | bytes) -> Verdict:
    fields = json.loads(text)
    fields["status"] = Status(fields["status"])
    fields["stories"] = tuple(
        Story(Rule(**story["rule"]), _steps(story["steps"]), story["schedule"], _cause(story))
        for story in fields["stories"]
    )
    fields["rules"] = tuple(Rule(**rule) for rule in fields["rules"])
    fields["exercised"] = tuple(fields["exercised"])
    fields["steps"] = _steps(fields["steps"])
    fields["output"] = tuple(fields["output"])
    fields["hidden"] = tuple(fields.get("hidden", ()))
    fields["cause"] = _cause(fields)
    fields["flag"] = Flag(fields["flag"]) if fields.get("flag") else None
    return Verdict(**fields)


def _cause(fields: dict[str, Any]) -> Cause | None:
    # Release 0.1.0 stored no causes.
    cause = fields.get("cause")
    return Cause(CauseKind(cause["kind"]), cause["text"]) if cause else None


def _steps(steps: list[dict[str, Any]]) -> tuple[Step, ...]:
    for step in steps:
        step["lane"] = Lane(step["lane"])
    return tuple(Step(**step) for step in steps)


def new_seal() -> str:
    """A random word of 32 letters and digits, which marks the verdict of one task."""
    return os.urandom(16).hex()


def is_sealed(written: bytes | mmap, size: int, seal: str) -> bool:
    """Whether the first `size` bytes that a child has written end in its whole verdict."""
    return written[size - 1 : size] == b"\n" and written.find(f"\n{seal} ".encode(), 0, size) >= 0


def read_verdict(task: Task, seal: str, written: bytes, code: int | None) -> Verdict:
    """Make a verdict of what a child wrote on its pipe, and of how it exited.

    A child that finishes writes one line that starts with the seal, a random word that it was
    given. Nothing else counts as a result. A child that hits a time limit leaves a dump of its
    stack. `code` is its exit code, or None if it had to be killed for taking too long.
    """
    if is_sealed(written, len(written), seal):
        try:
            return decode_verdict(written.partition(f"\n{seal} ".encode())[2].partition(b"\n")[0])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return GARBLED
    limits = task.limits
    at = _place_in_dump(written, task.filename)
    if code is None:
        message = f"the check was still going after {limits.total_wall:g} s"
    elif hasattr(signal, "SIGPROF") and code == -signal.SIGPROF:
        message = (
            f"one run of your code used {limits.cpu:g} s of processor time and was stopped{at}. "
            "Look for an endless loop."
        )
    elif _FAULTHANDLER_TIMEOUT in written:
        message = (
            f"one run of your code took {limits.wall:g} s and was stopped{at}. "
            "Look for a sleep, a wait that nothing ends, or an endless loop."
        )
    else:
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        message = f"your code's process {how}{at} before the check had finished"
        return Verdict(Status.ERROR, message, retryable=code == -_SIGKILL)
    return Verdict(Status.TIMEOUT, message, retryable=True)


def _place_in_dump(dump: bytes, filename: str) -> str:
    escaped = re.escape(filename.encode("ascii", "backslashreplace"))
    found = re.search(b'File "' + escaped + rb'", line (\d{1,9})', dump)
    return f" at {filename}:{int(found[1])}" if found else ""
