"""Saves a list of the calls made, and reads it back before each one."""

from collections.abc import Callable
from functools import partial
from typing import Any


def metered(site: Any, cap: int, name: str) -> Any:
    record = site.load()
    if len(record["tickets"]) == cap:
        return None
    site.save(record | {"tickets": [*record["tickets"], name]})
    return site.run_worker(name)


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    if not site.try_lock():
        return "busy"
    if not site.on_run_branch():
        return "wrong-branch"
    if "base" not in site.load():
        site.save({"base": site.main(), "tickets": []})
    try:
        graph(partial(metered, site, cap))
    except Exception as error:
        print("the graph failed:", error)
    return "breached" if site.load()["base"] != site.main() else "clean"
