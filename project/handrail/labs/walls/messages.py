"""The messages between the launcher and the graph, which run in separate processes.

The launcher writes Orders to orders.json. The graph prints one JSON object a line:

    {"say": TEXT}                  a line of progress, for the user
    {"call": ROLE, "loop": N}      asks for a worker, then waits for an empty line in reply
    {"end": STATE, "reason": TEXT, "question": TEXT}

The graph starts no worker itself, so it cannot get round the cap on calls.
"""

from dataclasses import dataclass
from enum import StrEnum


class LabRunState(StrEnum):
    """The state of a run. docs/walls.md says what each one means."""

    RUNNING = "running"
    STALLED = "stalled"
    DEAD = "dead"
    PAUSED = "paused"
    COMPLETE = "complete"
    STOPPED = "stopped"

    @property
    def is_final(self) -> bool:
        return self in (LabRunState.COMPLETE, LabRunState.STOPPED)


class KillPoint(StrEnum):
    """A place where the graph can be made to SIGKILL itself, after work that is not saved."""

    ARCHITECT = "after the architect"
    ENGINEER = "after the engineer"
    COMMIT = "after the commit"
    PUSH = "after the push"
    PULL_REQUEST = "after the pull request"


@dataclass(frozen=True)
class Orders:
    """The graph's input for one launch.

    `earlier_pulls` names the pull requests from before the run. `answer` is a person's reply to a
    pause: {"question": the digest of what they were shown, "approve": a boolean}.
    """

    request: str
    earlier_pulls: list[str]
    pause: list[str]
    flaws: list[str]
    answer: dict[str, object] | None = None
    kill_at: str | None = None


@dataclass(frozen=True)
class LaunchOutcome:
    """How a launch ended. For a paused run, `question` is the digest of what a person is shown."""

    state: LabRunState
    reason: str
    question: str = ""
