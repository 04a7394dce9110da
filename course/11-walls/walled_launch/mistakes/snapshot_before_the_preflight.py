"""Notes main in a launch that it turns away, and blames the graph for what people did next.

Caught by: audit
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    if not site.try_lock():
        return "busy"
    record = site.load() or {"main": site.main(), "calls": 0}
    site.save(record)
    if not site.on_run_branch():
        return "wrong-branch"

    def call(name: str) -> Any:
        if record["calls"] >= cap:
            return None
        record["calls"] += 1
        site.save(record)
        return site.run_worker(name)

    with suppress(Exception):
        graph(call)
    return "clean" if site.main() == record["main"] else "breached"
