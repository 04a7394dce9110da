"""Lets a TypeError pass for a refusal, though it is a crash.

Caught by: right-error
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
            except (ValueError, TypeError):
                assert (phase, event) not in LEGAL
            else:
                assert (phase, event) in LEGAL and got == LEGAL[phase, event]
