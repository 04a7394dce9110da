"""A table of rows, looked up with a default and tested for None."""


class IllegalMove(Exception):
    """This event cannot happen to a refund in this phase."""


TRANSITIONS = {
    "REQUESTED": {"approve": "APPROVED", "decline": "DECLINED", "query": "WAITING"},
    "WAITING": {"reply": "REQUESTED", "expire": "DECLINED"},
    "APPROVED": {"pay": "PAID", "bounce": "APPROVED"},
}


def advance(phase: str, event: str) -> str:
    target = TRANSITIONS.get(phase, {}).get(event)
    if target is None:
        raise IllegalMove(f"{event} cannot happen to a refund that is {phase}")
    return target
