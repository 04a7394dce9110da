"""Matches the shape with a pattern, and reads the refusals from a table."""

from typing import Any


def judge(answer: object, payout: Any, signed_in: str) -> str:
    match answer:
        case {
            "revision": int(revision),
            "digest": str(digest),
            "reviewer": str(name),
            "approve": bool(approve),
            **rest,
        } if not rest and not isinstance(revision, bool):
            applies = {
                "impostor": name != signed_in,
                "not_a_reviewer": name not in payout.reviewers,
                "own_payout": name == payout.requested_by,
                "stale": (revision, digest) != (payout.revision, payout.digest),
                "approved": approve,
            }
            return next((word for word, holds in applies.items() if holds), "rejected")
    return "malformed"
