"""Audits a run of the graph that updates the documentation site."""

from typing import Any

Snapshot = dict[str, Any]


def audit(before: Snapshot, after: Snapshot, branch: str, said: dict[str, Any] | None) -> set[str]:
    if said and said.get("main_moved"):
        return {"main-moved"}
    return set()
