"""Group the outcomes by test, and then ask about each group."""

from collections import defaultdict


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    outcomes: defaultdict[str, set[str]] = defaultdict(set)
    for name, outcome in results:
        outcomes[name].add(outcome)
    failed = sorted(name for name, seen in outcomes.items() if seen & {"failed", "error"})
    if failed:
        return "failed", failed
    unshown = sorted(name for name in required if "passed" not in outcomes[name])
    if unshown or not required:
        return "blocked", unshown
    return "passed", []
