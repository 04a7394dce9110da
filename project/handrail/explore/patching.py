"""Replaces an attribute for the length of a `with` block, and then puts back what was there.

`unittest.mock` could do most of this, but its import alone would slow a short check by half.
"""

import datetime
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ABSENT = object()


@contextmanager
def patched(owner: object, name: str, replacement: object) -> Iterator[None]:
    """Set an attribute of a module, a class or an instance, even a frozen or a Pydantic one."""
    put = setattr if isinstance(owner, type) else object.__setattr__
    remove = delattr if isinstance(owner, type) else object.__delattr__
    before = getattr(owner, "__dict__", {}).get(name, _ABSENT)
    if before is _ABSENT and hasattr(getattr(type(owner), name, None), "__set__"):
        before = getattr(owner, name)  # A slot or a property.
    put(owner, name, replacement)
    try:
        yield
    finally:
        if before is _ABSENT:
            remove(owner, name)
        else:
            put(owner, name, before)


class _FollowsTime(datetime.datetime):
    """Reads the clock through `time.time`, which the real class does not."""

    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)


@contextmanager
def simulated_system(clock: Callable[[], float], process_id: Callable[[], int]) -> Iterator[None]:
    """Answer `time.time()`, `datetime.now()` and `os.getpid()` from these two functions.

    Code that says `from datetime import datetime` must be loaded inside the block.
    """
    with (
        patched(time, "time", clock),
        patched(datetime, "datetime", _FollowsTime),
        patched(os, "getpid", process_id),
    ):
        yield
