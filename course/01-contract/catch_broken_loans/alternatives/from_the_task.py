"""Turns a refusal into a marker, so that every pair is one comparison."""

from collections.abc import Callable
from itertools import product

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")
MOVES = {
    ("SHELVED", "lend"): "LENT",
    ("LENT", "renew"): "LENT",
    ("LENT", "return"): "SHELVED",
    ("LENT", "lapse"): "OVERDUE",
    ("OVERDUE", "return"): "SHELVED",
    ("OVERDUE", "write_off"): "LOST",
}
REFUSED = object()


def check(advance: Callable[[str, str], str]) -> None:
    for pair in product(PHASES, EVENTS):
        got: object
        try:
            got = advance(*pair)
        except ValueError:
            got = REFUSED
        assert got == MOVES.get(pair, REFUSED), pair
