"""The rules for drafts, decisions and receipts, as pure functions.

Each returns the move to make, or None for a harmless repeat, or raises Refused.
"""

import hashlib
import json
from collections.abc import Collection
from typing import Any

from handrail.engine.errors import Reason, Refused
from handrail.engine.job import Decision, Job, Phase, Receipt
from handrail.engine.proposals import LONGEST_TEXT, Draft, is_text
from handrail.engine.transitions import Move, move, stop

DECISION_FIELDS = {"revision": int, "digest": str, "reviewer": str, "approve": bool, "tick": int}


def first_draft(job: Job, draft: Draft, now: int) -> Move:
    deadline = now + job.budget.review_ticks
    fields = _next_revision(job, draft, now)
    return move(job, "drafted", "drafts revision 1", deadline=deadline, **fields)


def revise(job: Job, text: str, now: int) -> Move:
    require_review(job)
    require_text("a draft", text)
    # The deadline stays where it was, or editing could keep a run alive for ever.
    fields = _next_revision(job, Draft(text, job.cites), now)
    return move(job, "revised", f"writes revision {job.revision + 1}", **fields)


def review(job: Job, answer: object, reviewers: Collection[str], now: int) -> Move | None:
    decision = _read_decision(answer)
    if decision is not None and decision == job.decision:
        return None
    require_review(job)
    if now > job.deadline:
        return _too_late(job, now)
    if decision is None:
        shape = ", ".join(f"{name} ({kind.__name__})" for name, kind in DECISION_FIELDS.items())
        raise Refused(Reason.MALFORMED_DECISION, f"a decision is a dict of exactly {shape}")
    _check_fields(job, decision, reviewers, now)
    kind = "approved" if decision.approve else "rejected"
    detail = f"records that {decision.reviewer} {kind} revision {job.revision}"
    return move(job, kind, detail, decision=decision)


def finalize(job: Job, now: int) -> Move | None:
    if job.phase in (Phase.FINALIZED, Phase.STOPPED):
        return None
    approval = job.decision
    if approval is None or not approval.approve:
        raise Refused(Reason.NOT_APPROVED, f"the job is {job.phase}")
    if now > job.deadline:
        return _too_late(job, now)
    receipt = Receipt(job.run_id, approval.revision, approval.digest, approval.reviewer, now)
    return move(job, "finalized", "writes the receipt", receipt=receipt)


def require_review(job: Job) -> None:
    if job.phase is not Phase.REVIEW:
        raise Refused(Reason.WRONG_PHASE, f"the job is {job.phase}, not in REVIEW")


def require_text(what: str, value: object) -> None:
    if not is_text(value):
        raise Refused(Reason.BAD_TEXT, f"{what} must be text of 1 to {LONGEST_TEXT} characters")


def _next_revision(job: Job, draft: Draft, now: int) -> dict[str, Any]:
    revision = job.revision + 1
    # The run id is in the digest, so that an approval fits no other run with the same words.
    covered = json.dumps([job.run_id, job.question, revision, draft.text, draft.cites])
    return {
        "draft": draft.text,
        "cites": draft.cites,
        "revision": revision,
        "digest": hashlib.sha256(covered.encode("ascii")).hexdigest(),
        "drafted_at": now,
    }


def _read_decision(answer: object) -> Decision | None:
    if type(answer) is not dict:
        return None
    # Comparing types, where isinstance would let True pass as revision 1.
    types = {name: type(value) for name, value in answer.items()}
    return Decision(**answer) if types == DECISION_FIELDS else None


def _check_fields(job: Job, decision: Decision, reviewers: Collection[str], now: int) -> None:
    if decision.revision != job.revision:
        raise Refused(Reason.STALE_REVISION, f"the draft is at revision {job.revision}")
    if decision.digest != job.digest:
        raise Refused(Reason.WRONG_DIGEST, "the decision is about another draft or another run")
    if decision.reviewer not in reviewers:
        raise Refused(Reason.UNKNOWN_REVIEWER, f"{decision.reviewer[:80]!r} may not review")
    if not job.drafted_at <= decision.tick <= now:
        raise Refused(Reason.BAD_TICK, f"the tick must be from {job.drafted_at} to {now}")


def _too_late(job: Job, now: int) -> Move:
    return stop(job, "deadline", f"it was tick {job.deadline}, and passed before tick {now}")
