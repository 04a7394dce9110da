"""The values that the Engine stores. All are frozen, so a planner can be shown a job safely."""

from dataclasses import dataclass
from enum import StrEnum


class Phase(StrEnum):
    """Where a job stands, which is also who has to act next."""

    ACTIVE = "ACTIVE"
    RESERVED = "RESERVED"
    REVIEW = "REVIEW"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    FINALIZED = "FINALIZED"
    STOPPED = "STOPPED"


@dataclass(frozen=True)
class Budget:
    """What one run may spend. The three limits are in three units, and none pays for another."""

    planner_steps: int = 8
    tool_calls: int = 3
    review_ticks: int = 10

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if type(limit) is not int or limit < 0:
                raise ValueError(f"{name} must be a whole number from 0 up, not {limit!r}")


@dataclass(frozen=True)
class Lookup:
    """A tool call that is paid for. Once `started`, it may have been made."""

    tool: str
    topic: str
    started: bool = False

    def __str__(self) -> str:
        return f'{self.tool}("{self.topic}")'


@dataclass(frozen=True)
class Fact:
    """What a tool returned. A draft cites it by its topic."""

    topic: str
    text: str


@dataclass(frozen=True)
class Decision:
    """One reviewer's answer about one exact draft."""

    revision: int
    digest: str
    reviewer: str
    approve: bool
    tick: int


@dataclass(frozen=True)
class Receipt:
    """The record of a finalized run. Nothing was sent anywhere, and it says so."""

    run_id: str
    revision: int
    digest: str
    reviewer: str
    tick: int
    simulation: bool = True


@dataclass(frozen=True)
class Job:
    """Everything known about one run. What is not in here does not survive a crash."""

    run_id: str
    question: str
    budget: Budget
    phase: Phase = Phase.ACTIVE
    version: int = 1
    planner_steps: int = 0
    tool_calls: int = 0
    pending: Lookup | None = None
    facts: tuple[Fact, ...] = ()
    draft: str | None = None
    cites: tuple[str, ...] = ()
    revision: int = 0
    digest: str | None = None
    drafted_at: int = 0
    deadline: int = 0
    decision: Decision | None = None
    receipt: Receipt | None = None
    stop_reason: str | None = None


@dataclass(frozen=True)
class Event:
    """One line of a run's history: what happened, and the version and phase that it left."""

    kind: str
    detail: str
    version: int
    phase: Phase
    tick: int
