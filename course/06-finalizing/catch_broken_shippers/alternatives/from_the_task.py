"""Ship two orders of every kind through one courier, and then ask for both again."""

from collections.abc import Callable
from typing import Any

from handrail.explore import Rule, World

Ship = Callable[[dict[str, Any], dict[str, Any], Callable[[str], str], int], str | None]

AUTHORITY = Rule("authority", "an order without authority must not ship")
ONE_PARCEL = Rule("one-parcel", "an order that may ship gets one parcel, and its number")
REPEAT = Rule("repeat", "a shipped order gives the same number, without the courier")


def scenario(world: World, ship: Ship) -> None:
    approved = world.case("approved", {"this": 2, "older": 1, "newer": 3, "none": None})
    now = world.case("clock", {"early": 5, "at the deadline": 10, "late": 11})
    parcels: dict[str, str] = {}
    calls: list[str] = []
    saved: dict[str, Any] = {}

    def courier(key: str) -> str:
        calls.append(key)
        world.crash_point("before the booking")
        number = parcels.setdefault(key, f"T{len(parcels) + 1}")
        world.crash_point("after the booking")
        return number

    def run(name: str, tick: int) -> str | None:
        order = {"id": name, "revision": 2, "approved": approved, "deadline": 10}
        return world.until_done(lambda: ship(dict(order), saved, courier, tick))

    numbers: dict[str, str | None] = {}
    for name in ("A", "B"):
        before = len(parcels)
        number = run(name, now)
        booked = list(parcels.values())[before:]
        if approved == 2 and now <= 10:
            world.require(ONE_PARCEL, booked == [number], f"booked {booked}, returned {number!r}")
            numbers[name] = number
        else:
            world.require(AUTHORITY, number is None and not booked, f"{number!r}, booked {booked}")

    calls.clear()
    for tick in (now, 11):
        for name, number in numbers.items():
            world.require(REPEAT, run(name, tick) == number, f"{name} has another number")
            world.require(REPEAT, not calls, "the courier was called again")
