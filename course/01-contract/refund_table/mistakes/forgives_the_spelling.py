"""Guesses what a misspelt phase or event was meant to be.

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
    row = TRANSITIONS.get(phase.strip().upper(), {})
    if event.strip().lower() not in row:
        raise IllegalMove(f"{event} cannot happen to a refund that is {phase}")
    return row[event.strip().lower()]
