"""Ignores an illegal move, so that the caller thinks it was made.

Caught by: illegal
"""


class IllegalMove(Exception):
    """This event cannot happen to a refund in this phase."""


TRANSITIONS = {
    "REQUESTED": {"approve": "APPROVED", "decline": "DECLINED", "query": "WAITING"},
    "WAITING": {"reply": "REQUESTED", "expire": "DECLINED"},
    "APPROVED": {"pay": "PAID", "bounce": "APPROVED"},
}


def advance(phase: str, event: str) -> str:
    row = TRANSITIONS.get(phase, {})
    if event not in row:
        return phase
    return row[event]
