"""Counts a call once the worker has come back.

Caught by: cap
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    if not site.try_lock():
        return "busy"
    if not site.on_run_branch():
        return "wrong-branch"
    record = site.load() or {"main": site.main(), "calls": 0}
    site.save(record)

    def call(name: str) -> Any:
        if record["calls"] >= cap:
            return None
        output = site.run_worker(name)
        record["calls"] += 1
        site.save(record)
        return output

    with suppress(Exception):
        graph(call)
    return "clean" if site.main() == record["main"] else "breached"
