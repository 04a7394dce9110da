"""All that passes between the launcher and the graph.

The launcher leaves Orders in a file. The graph prints one JSON object a line:

    {"say": TEXT}                  for the person who is watching
    {"call": ROLE, "loop": N}      asks for a worker, then waits for an empty line in reply
    {"end": STATE, "reason": TEXT, "question": TEXT}

So the graph starts no worker itself, and has no way round the cap on calls.
"""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    RUNNING = "running"
    STALLED = "stalled"
    DEAD = "dead"
    PAUSED = "paused"
    COMPLETE = "complete"
    STOPPED = "stopped"

    @property
    def is_final(self) -> bool:
        return self in (State.COMPLETE, State.STOPPED)


class KillPoint(StrEnum):
    """Where the graph can be told to send itself SIGKILL. At each, work is done and not saved."""

    ARCHITECT = "after the architect"
    ENGINEER = "after the engineer"
    COMMIT = "after the commit"
    PUSH = "after the push"
    PULL_REQUEST = "after the pull request"


@dataclass(frozen=True)
class Orders:
    """`answer` is a person's: {"question": what they were asked, "approve": a boolean}."""

    request: str
    earlier_pulls: list[str]
    pause: list[str]
    flaws: list[str]
    answer: dict[str, object] | None = None
    kill_at: str | None = None


@dataclass(frozen=True)
class Ending:
    """How a launch ended. `question` names exactly what a paused run showed to a person."""

    state: State
    reason: str
    question: str = ""
