"""Gathers each test's outcomes first, and then judges test by test."""

from collections import defaultdict


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    outcomes: defaultdict[str, set[str]] = defaultdict(set)
    for name, outcome in sorted(results):
        outcomes[name].add(outcome)
    if broken := [name for name, seen in outcomes.items() if seen & {"failed", "error"}]:
        return "failed", broken
    missing = [name for name in sorted(required) if "passed" not in outcomes[name]]
    return "passed" if required and not missing else "blocked", missing
