"""Tries every valid proposal, then spoils one part of a good one at a time."""

from collections.abc import Callable

GOOD = {"room": "hall", "level": 3}
BAD_ROOMS = ("attic", "Hall", ["hall"])
BAD_LEVELS = (-1, 6, True, 3.0, "3", None)
BAD_SHAPES: tuple[object, ...] = (
    None,
    [],
    "hall",
    3,
    {"room": "hall"},
    {"level": 3},
    GOOD | {"extra": 1},
)


def check(accepts: Callable[[object], bool]) -> None:
    for room in ("hall", "studio"):
        for level in range(6):
            assert accepts({"room": room, "level": level})
    for bad_room in BAD_ROOMS:
        assert not accepts(GOOD | {"room": bad_room})
    for bad_level in BAD_LEVELS:
        assert not accepts(GOOD | {"level": bad_level})
    for shape in BAD_SHAPES:
        assert not accepts(shape)
