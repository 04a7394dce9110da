"""Launches the graph that updates the shop's dependencies."""

from collections.abc import Callable
from typing import Any


def launch(site: Any, graph: Callable[..., object], cap: int) -> str:
    graph(site.run_worker)
    return "clean"
