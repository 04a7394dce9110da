"""Caps that the operating system enforces. Linux has both, macOS one, and Windows none."""

import os
import signal
import sys
from collections.abc import Callable

if sys.platform != "win32":
    import resource

LARGEST_FILE = 256 << 20
HEADROOM = 128 << 20
SECONDS_BETWEEN_LOOKS = 0.004
RESIDENT, DATA = 1, 5  # Columns of /proc/self/statm.


def cap_files() -> None:
    if sys.platform != "win32":
        _set_soft_limit(resource.RLIMIT_FSIZE, LARGEST_FILE)


class MemoryCap:
    """Lets this process grow by so many megabytes. HEADROOM further on, an allocation fails.

    A Python whose memory is full of small objects cannot even raise MemoryError properly. So a
    timer looks for the excess, while there is still room to say where the code is.
    """

    def __init__(self, megabytes: int) -> None:
        self._allowance = megabytes << 20
        self._most: int | None = None

    def apply(self, on_excess: Callable[[], None]) -> None:
        if sys.platform == "linux":
            # Kept open, so that a check that watches for opened files never sees the timer.
            self._statm = os.open("/proc/self/statm", os.O_RDONLY)
            self._peak_before = _peak()
            self._most = self._size(RESIDENT) + self._allowance
            _set_soft_limit(resource.RLIMIT_DATA, self._size(DATA) + self._allowance + HEADROOM)
            signal.signal(signal.SIGVTALRM, lambda *_: on_excess() if self.reached() else None)
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_LOOKS)

    def release(self) -> None:
        """Make room to write a verdict, when the code that filled the memory still holds it."""
        if sys.platform == "linux":
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))

    def reached(self) -> bool:
        """True also if the code caught its MemoryError, or a library turned it into another."""
        if self._most is None:
            return False
        # A new program inherits its parent's peak, which may hide its own.
        return self._size(RESIDENT) > self._most or _peak() > max(self._most, self._peak_before)

    def _size(self, column: int) -> int:
        return int(os.pread(self._statm, 256, 0).split()[column]) * resource.getpagesize()


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _set_soft_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))
