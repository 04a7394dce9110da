"""A test for a heating proposal's validator. The task is in catch_lax_validators.md."""

from collections.abc import Callable


def check(accepts: Callable[[object], bool]) -> None:
    # TODO: the second proposal is so wrong that it proves almost nothing.
    assert accepts({"room": "hall", "level": 3})
    assert not accepts({"room": "attic", "level": 99, "extra": 1})
