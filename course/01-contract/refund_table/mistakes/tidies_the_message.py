"""Corrects the letter case in its message, which hides what was wrong.

Caught by: says-why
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
        raise IllegalMove(f"{event.lower()} cannot happen to a refund that is {phase.upper()}")
    return row[event]
