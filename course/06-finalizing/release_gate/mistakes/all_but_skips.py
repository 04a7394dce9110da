"""Takes every outcome that it does not know for a pass.

Caught by: no-evidence
"""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome != "skipped"}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
