"""A test for a helper that retries within a limit. The task is in catch_overspenders.md."""

from collections.abc import Callable

Retry = Callable[[Callable[[], bool], int], bool]


def check(retry: Retry) -> None:
    # TODO: this never looks at how many attempts were made.
    assert retry(lambda: True, 3)
