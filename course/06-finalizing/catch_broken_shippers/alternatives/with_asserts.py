"""Uses assert, a class for the courier, and one small test for each sentence."""

from collections.abc import Callable
from typing import Any

from handrail.explore import World

Ship = Callable[[dict[str, Any], dict[str, Any], Callable[[str], str], int], str | None]


class Courier:
    def __init__(self, world: World) -> None:
        self.world = world
        self.keys: list[str] = []
        self.closed = False

    def __call__(self, key: str) -> str:
        assert not self.closed
        if key not in self.keys:
            self.keys.append(key)
        self.world.crash_point("after booking")
        return f"number {self.keys.index(key)}"


def scenario(world: World, ship: Ship) -> None:
    courier = Courier(world)
    saved: dict[str, Any] = {}
    good = {"id": "x", "revision": 7, "approved": 7, "deadline": 3}
    if world.case("test", {"refusals": True, "shipping": False}):
        courier.closed = True
        for change in ({"approved": None}, {"approved": 6}, {"approved": 8}, {"deadline": 2}):
            assert ship(good | change, {}, courier, 3) is None
        return
    assert world.until_done(lambda: ship(good, saved, courier, 3)) == "number 0"
    assert ship(good | {"id": "y"}, saved, courier, 0) == "number 1"
    assert len(courier.keys) == 2
    courier.closed = True
    assert ship(good, saved, courier, 3) == "number 0"
    assert ship(good, saved, courier, 99) == "number 0"
