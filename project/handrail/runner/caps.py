"""Caps that the operating system enforces. Linux has both, macOS one, and Windows none."""

import sys
from pathlib import Path

if sys.platform != "win32":
    import resource

LARGEST_FILE = 256 << 20


def cap_files() -> None:
    if sys.platform != "win32":
        _set_soft_limit(resource.RLIMIT_FSIZE, LARGEST_FILE)


class MemoryCap:
    """Lets this process grow by so many megabytes, after which an allocation fails."""

    def __init__(self, megabytes: int) -> None:
        self._allowance = megabytes << 20
        self._peak_before: int | None = None

    def apply(self) -> None:
        if sys.platform == "linux":
            self._peak_before = _peak()
            data_pages = int(Path("/proc/self/statm").read_bytes().split()[5])
            in_use = data_pages * resource.getpagesize()
            _set_soft_limit(resource.RLIMIT_DATA, in_use + self._allowance)

    def release(self) -> None:
        """Make room to write a verdict, when the code that filled the memory still holds it."""
        if sys.platform == "linux":
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))

    def reached(self) -> bool:
        """True also if the code caught its MemoryError, or a library turned it into another."""
        return self._peak_before is not None and _peak() - self._peak_before > self._allowance * 0.8


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def _set_soft_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))
