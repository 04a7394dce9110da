"""A pass needs evidence for every required test. Anything less has another name."""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = {name for name, outcome in results if outcome in ("failed", "error")}
    if failed:
        return "failed", sorted(failed)
    unproven = required - {name for name, outcome in results if outcome == "passed"}
    if unproven or not required:
        return "blocked", sorted(unproven)
    return "passed", []
