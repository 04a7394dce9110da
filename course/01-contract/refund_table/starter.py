"""A refund desk's policy, as one table. The task is in refund_table.md."""


class IllegalMove(Exception):
    """This event cannot happen to a refund in this phase."""


TRANSITIONS = {
    "REQUESTED": {"approve": "APPROVED", "decline": "DECLINED", "query": "WAITING"},
    # TODO: add the rows for WAITING and APPROVED.
}


def advance(phase: str, event: str) -> str:
    # TODO: raise IllegalMove for a move that is not in the table.
    return TRANSITIONS[phase][event]
