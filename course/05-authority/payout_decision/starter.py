"""Judge one answer. The task is in payout_decision.md."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Payout:
    revision: int
    digest: str
    requested_by: str
    reviewers: frozenset[str]


def judge(answer: object, payout: Payout, signed_in: str) -> str:
    # TODO: this believes anyone, about anything.
    if not isinstance(answer, dict):
        return "malformed"
    return "approved" if answer.get("approve") else "rejected"
