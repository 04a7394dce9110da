"""Tests every row of the table, and nothing that is not in it.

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
    for (phase, event), wanted in LEGAL.items():
        assert advance(phase, event) == wanted
