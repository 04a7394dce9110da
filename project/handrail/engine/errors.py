"""The Engine's errors, sorted by whose fault they are.

A planner's or a tool's fault is no error at all: it stops the run, with a reason.
"""

from enum import StrEnum


class Reason(StrEnum):
    """Why a call was refused."""

    BAD_TEXT = "bad_text"
    UNKNOWN_RUN = "unknown_run"
    RUN_EXISTS = "run_exists"
    WRONG_PHASE = "wrong_phase"
    NOT_APPROVED = "not_approved"
    MALFORMED_DECISION = "malformed_decision"
    STALE_REVISION = "stale_revision"
    WRONG_DIGEST = "wrong_digest"
    UNKNOWN_REVIEWER = "unknown_reviewer"
    BAD_TICK = "bad_tick"


class Refused(Exception):
    """The caller asked for something that the rules forbid. The job is as it was."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else str(self.reason)


class TryAgain(Exception):
    """A planner raises this to be asked once more. The Engine pays another step for that."""


class StoreError(Exception):
    """The store's file cannot be used: it is damaged, foreign, locked or of a newer format."""


class IllegalMove(Exception):
    """A rule tried a move that the transition table lacks. This is a bug in the Engine."""
