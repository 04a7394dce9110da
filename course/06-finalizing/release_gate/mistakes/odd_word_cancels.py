"""Lets an outcome that it does not know cancel a pass.

Caught by: earned
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome == "passed"}
    known = ("passed", "skipped")
    unproven |= required & {name for name, outcome in results if outcome not in known}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
