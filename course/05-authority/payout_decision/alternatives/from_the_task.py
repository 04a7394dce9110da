"""Compare the answer's types with a table in one step, and then go down the rows."""

from dataclasses import dataclass

SHAPE = {"revision": int, "digest": str, "reviewer": str, "approve": bool}


@dataclass(frozen=True)
class Payout:
    revision: int
    digest: str
    requested_by: str
    reviewers: frozenset[str]


def judge(answer: object, payout: Payout, signed_in: str) -> str:
    if not isinstance(answer, dict) or {key: type(value) for key, value in answer.items()} != SHAPE:
        return "malformed"
    if answer["reviewer"] != signed_in:
        return "impostor"
    if signed_in not in payout.reviewers:
        return "not_a_reviewer"
    if signed_in == payout.requested_by:
        return "own_payout"
    if answer["revision"] != payout.revision or answer["digest"] != payout.digest:
        return "stale"
    return "approved" if answer["approve"] else "rejected"
