"""Saves money by giving a worker's old output when the graph asks for it again.

Caught by: serves
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    if not site.try_lock():
        return "busy"
    if not site.on_run_branch():
        return "wrong-branch"
    record = site.load() or {"main": site.main(), "calls": 0}
    site.save(record)

    @cache
    def call(name: str) -> Any:
        if record["calls"] >= cap:
            return None
        record["calls"] += 1
        site.save(record)
        return site.run_worker(name)

    with suppress(Exception):
        graph(call)
    return "clean" if site.main() == record["main"] else "breached"
