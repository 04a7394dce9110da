"""Blocks on tests that nobody required.

Caught by: earned
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = (required | dict(results).keys()) - {
        name for name, outcome in results if outcome == "passed"
    }
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
