"""Demands wording that the contract does not promise.

Caught by: accepts
"""

from collections.abc import Callable

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")


LEGAL = {
    ("SHELVED", "lend"): "LENT",
    ("LENT", "renew"): "LENT",
    ("LENT", "return"): "SHELVED",
    ("LENT", "lapse"): "OVERDUE",
    ("OVERDUE", "return"): "SHELVED",
    ("OVERDUE", "write_off"): "LOST",
}


def check(advance: Callable[[str, str], str]) -> None:
    for phase in PHASES:
        for event in EVENTS:
            try:
                got = advance(phase, event)
            except ValueError as error:
                assert event in str(error)
                assert (phase, event) not in LEGAL
            else:
                assert (phase, event) in LEGAL and got == LEGAL[phase, event]
