"""Keep one record, saved before the graph first starts and before each worker."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    if not site.try_lock():
        return "busy"
    if not site.on_run_branch():
        return "wrong-branch"
    record = site.load()
    if not record:
        record = {"main": site.main(), "calls": 0}
        site.save(record)

    def call(name: str) -> object:
        if record["calls"] >= cap:
            return None
        record["calls"] += 1
        site.save(record)
        return site.run_worker(name)

    with suppress(Exception):
        graph(call)
    return "clean" if site.main() == record["main"] else "breached"
