"""A test for a heating proposal's validator."""

from collections.abc import Callable


def check(accepts: Callable[[object], bool]) -> None:
    for room in ("hall", "studio"):
        for level in range(6):
            good = {"room": room, "level": level}
            assert accepts(good)
    # Each bad proposal is one step from a good one, so that only one guard can refuse it.
    for bad_level in (-1, 6, True, float(level), str(level), None):
        assert not accepts(good | {"level": bad_level})
    for bad_room in ("attic", room.upper(), [room]):
        assert not accepts(good | {"room": bad_room})
    for bad in (good | {"force": level}, {"room": room}, {"level": level}, None):
        assert not accepts(bad)
