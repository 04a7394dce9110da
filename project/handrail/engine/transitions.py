"""Every legal move, in one table.

A job starts ACTIVE. The planner and the tools pass it between ACTIVE and RESERVED until there
is a draft. From REVIEW only a person's decision, or the deadline, moves it on. A phase with no
row here is final. A move to the same phase saves something that must outlast a crash, such as
a payment made before a call.
"""

from dataclasses import dataclass, replace
from typing import Any

from handrail.engine.errors import IllegalMove
from handrail.engine.job import Job, Phase

TRANSITIONS: dict[Phase, dict[str, Phase]] = {
    Phase.ACTIVE: {
        "step_paid": Phase.ACTIVE,
        "reserved": Phase.RESERVED,
        "drafted": Phase.REVIEW,
        "stopped": Phase.STOPPED,
    },
    Phase.RESERVED: {
        "call_marked": Phase.RESERVED,
        "fact_read": Phase.ACTIVE,
        "stopped": Phase.STOPPED,
    },
    Phase.REVIEW: {
        "revised": Phase.REVIEW,
        "approved": Phase.APPROVED,
        "rejected": Phase.REJECTED,
        "stopped": Phase.STOPPED,
    },
    Phase.APPROVED: {
        "finalized": Phase.FINALIZED,
        "stopped": Phase.STOPPED,
    },
}

FINAL = frozenset(Phase) - frozenset(TRANSITIONS)


@dataclass(frozen=True)
class Move:
    """The next version of a job, not saved yet, and the words for its history."""

    job: Job
    kind: str
    detail: str


def move(job: Job, kind: str, detail: str, **changes: Any) -> Move:
    """Make the next version of a job. No other code changes a phase."""
    phase = TRANSITIONS.get(job.phase, {}).get(kind)
    if phase is None:
        raise IllegalMove(f"{kind} cannot happen to a job in {job.phase}")
    return Move(replace(job, phase=phase, version=job.version + 1, **changes), kind, detail)


def stop(job: Job, cause: str, detail: str) -> Move:
    """End a run early. The reason starts with a word for programs and goes on for people."""
    reason = f"{cause}: {detail}"
    return move(job, "stopped", f"stops ({reason})", stop_reason=reason, pending=None)
