"""One launch at a time. The kernel holds the lock, so it cannot outlive its holder."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from handrail.labs.walls.files import LabError
from handrail.labs.walls.layout import Lab

# Long enough for a glance by `status` to pass, or for a dead launcher's workers to be ended.
_TRIES, _PAUSE = 20, 0.05


class Busy(LabError):
    """Another launch holds the lock."""


@contextmanager
def locked(lab: Lab) -> Iterator[int]:
    """Gives the lock's descriptor. The file is never deleted: two holders could then have two."""
    descriptor = os.open(lab.lock, os.O_RDWR | os.O_CREAT, 0o644)
    try:
        for _ in range(_TRIES):
            if _take(descriptor, fcntl.LOCK_EX):
                break
            time.sleep(_PAUSE)
        else:
            raise Busy(
                f"another launch holds this lab's lock. See it with: {lab.command('status')}"
            )
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(lab: Lab) -> bool:
    if not lab.lock.exists():
        return False
    with lab.lock.open("rb") as file:
        return not _take(file.fileno(), fcntl.LOCK_SH)


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
