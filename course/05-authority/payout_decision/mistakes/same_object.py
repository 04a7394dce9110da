"""Compares revisions with `is`, which holds only for small numbers.

Caught by: verdict
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Payout:
    revision: int
    digest: str
    requested_by: str
    reviewers: frozenset[str]


FIELDS = {"revision": int, "digest": str, "reviewer": str, "approve": bool}


def judge(answer: object, payout: Payout, signed_in: str) -> str:
    if not isinstance(answer, dict):
        return "malformed"
    if {name: type(value) for name, value in answer.items()} != FIELDS:
        return "malformed"
    if answer["reviewer"] != signed_in:
        return "impostor"
    if signed_in not in payout.reviewers:
        return "not_a_reviewer"
    if signed_in == payout.requested_by:
        return "own_payout"
    if answer["revision"] is not payout.revision or answer["digest"] != payout.digest:
        return "stale"
    return "approved" if answer["approve"] else "rejected"
