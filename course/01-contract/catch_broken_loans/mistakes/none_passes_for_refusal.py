"""Compares with dict.get, so a returned None looks like a refusal.

Caught by: illegal-moves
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
            except ValueError:
                assert (phase, event) not in LEGAL
            else:
                assert got == LEGAL.get((phase, event))
