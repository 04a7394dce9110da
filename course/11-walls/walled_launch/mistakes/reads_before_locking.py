"""Loads a record that the lock's holder may be about to change.

Caught by: lock
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    record = site.load() or {"main": site.main(), "calls": 0}
    if not site.try_lock():
        return "busy"
    if not site.on_run_branch():
        return "wrong-branch"
    site.save(record)

    def call(name: str) -> Any:
        if record["calls"] >= cap:
            return None
        record["calls"] += 1
        site.save(record)
        return site.run_worker(name)

    with suppress(Exception):
        graph(call)
    return "clean" if site.main() == record["main"] else "breached"
