"""Asks for the whole table, and compares it once."""

from collections.abc import Callable

PHASES = ("SHELVED", "LENT", "OVERDUE", "LOST")
EVENTS = ("lend", "renew", "return", "lapse", "write_off")


def check(advance: Callable[[str, str], str]) -> None:
    found = set()
    for phase in PHASES:
        for event in EVENTS:
            try:
                found.add(f"{phase} {event} {advance(phase, event)}")
            except ValueError:
                continue
    wanted = {"SHELVED lend LENT", "LENT renew LENT", "LENT return SHELVED", "LENT lapse OVERDUE"}
    if found != wanted | {"OVERDUE return SHELVED", "OVERDUE write_off LOST"}:
        raise RuntimeError(f"this is not the library's table: {sorted(found)}")
