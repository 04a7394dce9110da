"""Counts the attempts only once retry has returned.

Caught by: runaway
"""

from collections.abc import Callable

Retry = Callable[[Callable[[], bool], int], bool]


def trial(retry: Retry, limit: int, succeeds_on: int, times_out: bool) -> None:
    calls = 0

    def attempt() -> bool:
        nonlocal calls
        calls += 1
        if times_out and calls != succeeds_on:
            raise TimeoutError
        return calls == succeeds_on

    assert retry(attempt, limit) == bool(succeeds_on)
    assert calls == (succeeds_on or limit)


def check(retry: Retry) -> None:
    for limit in range(4):
        for succeeds_on in range(limit + 1):
            trial(retry, limit, succeeds_on, times_out=False)
            trial(retry, limit, succeeds_on, times_out=True)
