"""A test for the library's loan table. The task is in catch_broken_loans.md."""

from collections.abc import Callable

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")


def check(advance: Callable[[str, str], str]) -> None:
    # TODO: most broken implementations get past these two lines.
    assert advance("SHELVED", "lend") == "LENT"
    assert advance("LENT", "return") == "SHELVED"
