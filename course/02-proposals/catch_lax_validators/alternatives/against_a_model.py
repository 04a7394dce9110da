"""Compares the validator with its own, over a grid of values."""

from collections.abc import Callable


def check(accepts: Callable[[object], bool]) -> None:
    wrong: list[object] = [None, [], "hall", {}, {"room": "hall"}, {"level": 1}]
    wrong.append({"room": "hall", "level": 1, "until": "noon"})
    if any(map(accepts, wrong)):
        raise ValueError("a wrong shape passed")
    for room in ("hall", "studio", "Studio", "", [], 3):
        for level in (*range(-2, 8), False, 2.0, "2", None):
            valid = room in ("hall", "studio") and type(level) is int and 0 <= level <= 5
            assert accepts({"room": room, "level": level}) is valid
