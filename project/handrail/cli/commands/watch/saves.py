"""Detects saved files by polling them.

Polling works however an editor saves, and where the system sends no file events: on shared
folders, in containers and under WSL. A course has few enough files for it to be cheap.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from handrail.course.catalogue import Work

# A file's modification time, size and inode, or None if it is not there.
Stamp = tuple[int, int, int] | None

# An editor that saves by renaming leaves no file for a moment, so absence must last to count.
_POLLS_TO_SETTLE, _POLLS_TO_BE_GONE = 1, 20


class SaveDetector:
    """Finds which of a workspace's files have been saved or deleted."""

    def __init__(self, root: Path, works: Iterable[Work]) -> None:
        self._paths = {work: str(root / work.path) for work in works}
        self._stamps = {work: _stamp(path) for work, path in self._paths.items()}
        self._polls_left: dict[Work, int] = {}

    def poll(self) -> list[Work]:
        """The work whose file changed and has since stayed the same, so it is not half written."""
        saved = []
        for work, path in self._paths.items():
            stamp = _stamp(path)
            if stamp != self._stamps[work]:
                self._stamps[work] = stamp
                self._polls_left[work] = _POLLS_TO_SETTLE if stamp else _POLLS_TO_BE_GONE
            elif work in self._polls_left:
                self._polls_left[work] -= 1
                if not self._polls_left[work]:
                    del self._polls_left[work]
                    saved.append(work)
        return saved


def _stamp(path: str) -> Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
