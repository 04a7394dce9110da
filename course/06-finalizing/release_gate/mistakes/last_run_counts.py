"""Keeps only the last result of each test, so a rerun hides a failure.

Caught by: failure
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in dict(results).items() if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome == "passed"}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
