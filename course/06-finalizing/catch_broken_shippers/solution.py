"""Keeps the courier's own books, and holds every answer against them."""

from collections.abc import Callable
from typing import Any

from handrail.explore import Rule, World

Ship = Callable[[dict[str, Any], dict[str, Any], Callable[[str], str], int], str | None]

CONTRACT = Rule(
    "contract", "an order ships once if it is approved and in time, and otherwise never"
)

DEADLINE = 10

# The approved revision of an order at revision 2, the tick, and whether it ships.
CASES = {
    "approved, at the last tick": (2, DEADLINE, True),
    "approved, one tick late": (2, DEADLINE + 1, False),
    "not approved": (None, DEADLINE, False),
    "an older revision is approved": (1, DEADLINE, False),
    "a later revision is approved": (3, DEADLINE, False),
}


def scenario(world: World, ship: Ship) -> None:
    approved, now, ships = world.case("order", CASES)
    saved: dict[str, Any] = {}
    parcels: dict[str, str] = {}
    calls: list[str] = []

    def courier(key: str) -> str:
        world.crash_point("before the courier books")
        calls.append(key)
        number = parcels.setdefault(key, f"T{len(parcels)}")
        world.crash_point("after the courier books")
        return number

    def send(name: str, tick: int) -> str | None:
        order = {"id": name, "revision": 2, "approved": approved, "deadline": DEADLINE}
        return world.until_done(lambda: ship(order, saved, courier, tick))

    numbers = [send("first", now), send("second", now)]
    booked = list(parcels.values())
    right = numbers == booked if ships else not any(numbers + booked)
    world.require(CONTRACT, right, f"ship returned {numbers}, and the courier booked {booked}")

    if ships:
        calls.clear()
        again = [send("first", now), send("first", DEADLINE + 1)]
        same = set(again) == {numbers[0]}
        world.require(CONTRACT, same and not calls, f"ship returned {again}, with calls {calls}")
