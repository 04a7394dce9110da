"""Plays every script of outcomes for each small limit, with a fuse in the attempt."""

from collections.abc import Callable
from itertools import product

Retry = Callable[[Callable[[], bool], int], bool]


def play(retry: Retry, script: tuple[str, ...]) -> None:
    calls = 0

    def attempt() -> bool:
        nonlocal calls
        calls += 1
        assert calls <= len(script), "an attempt too many"
        if script[calls - 1] == "timeout":
            raise TimeoutError
        return script[calls - 1] == "yes"

    assert retry(attempt, len(script)) is ("yes" in script)
    assert calls == (script.index("yes") + 1 if "yes" in script else len(script))


def check(retry: Retry) -> None:
    for limit in range(4):
        for script in product(("yes", "no", "timeout"), repeat=limit):
            play(retry, script)
