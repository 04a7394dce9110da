"""Takes the newest entry of the history, and groups its tasks by their condition."""

from collections import defaultdict
from typing import Any


def diagnose(graph: Any, thread_id: str) -> tuple[str, list[str]]:
    history = list(graph.get_state_history({"configurable": {"thread_id": thread_id}}, limit=1))
    if not history:
        return "unknown", []
    if not history[0].tasks:
        return "finished" if "outcome" in history[0].values else "stranded", []
    groups = defaultdict(list)
    for task in sorted(history[0].tasks, key=lambda task: task.name):
        if task.result is None:
            unfailed = "waiting" if task.interrupts else "cut short"
            kind = unfailed if task.error is None else "failed"
            groups[kind].append(task.name)
    worst = min(groups, key=["failed", "cut short", "waiting"].index, default="cut short")
    return worst, groups[worst]
