"""Puts the names in another order than `sorted` does.

Caught by: failure
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed, key=str.lower)
    unproven = required - {name for name, outcome in results if outcome == "passed"}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
