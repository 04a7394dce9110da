"""Repairs an outcome until it looks like a pass.

Caught by: no-evidence
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome.strip() == "passed"}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
