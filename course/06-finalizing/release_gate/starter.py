"""Repair this. The task is in release_gate.md."""


def gate(required: set[str], results: list[tuple[str, str]]) -> tuple[str, list[str]]:
    failed = [name for name, outcome in results if outcome == "failed"]
    return ("failed", failed) if failed else ("passed", [])
