"""Catch the broken shippers. The task is in catch_broken_shippers.md."""

from collections.abc import Callable
from typing import Any

from handrail.explore import Rule, World

Ship = Callable[[dict[str, Any], dict[str, Any], Callable[[str], str], int], str | None]

SHIPS = Rule("ships", "an approved order ships")


def scenario(world: World, ship: Ship) -> None:
    def courier(key: str) -> str:
        # TODO: this courier keeps no records, and nothing can crash in it.
        return "T1"

    order = {"id": "A", "revision": 2, "approved": 2, "deadline": 10}
    saved: dict[str, Any] = {}
    number = world.until_done(lambda: ship(order, saved, courier, 5))
    world.require(SHIPS, number == "T1", f"ship returned {number!r}")
