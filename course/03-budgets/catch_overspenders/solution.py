"""A test for a helper that retries within a limit."""

from collections.abc import Callable

Retry = Callable[[Callable[[], bool], int], bool]


def trial(retry: Retry, limit: int, script: list[bool | None]) -> None:
    """The script is every attempt that a right retry makes. None stands for a timeout."""
    left = list(script)

    def attempt() -> bool:
        # One attempt too many finds the list empty, and the IndexError ends a runaway.
        outcome = left.pop(0)
        if outcome is None:
            raise TimeoutError
        return outcome

    assert retry(attempt, limit) == any(script)
    assert not left


def check(retry: Retry) -> None:
    trial(retry, 0, [])
    trial(retry, 3, [True])
    trial(retry, 3, [False, None, True])
    trial(retry, 2, [False, None])
