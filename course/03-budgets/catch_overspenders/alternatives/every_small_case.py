"""Tries every small limit, with a fuse inside the attempt."""

from collections.abc import Callable

Retry = Callable[[Callable[[], bool], int], bool]


def check(retry: Retry) -> None:
    for limit in range(4):
        for succeeds_on in range(1, 6):
            for times_out in (False, True):
                calls, result = spend(retry, limit, succeeds_on, times_out)
                if (calls, result) != (min(limit, succeeds_on), succeeds_on <= limit):
                    raise RuntimeError(f"{calls} calls and {result} for a limit of {limit}")


def spend(retry: Retry, limit: int, succeeds_on: int, times_out: bool) -> tuple[int, bool]:
    calls = 0

    def attempt() -> bool:
        nonlocal calls
        calls += 1
        assert calls < 50
        if times_out and calls != succeeds_on:
            raise TimeoutError
        return calls == succeeds_on

    result = retry(attempt, limit)
    return calls, result
