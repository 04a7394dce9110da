"""Notices that the learner has saved a file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from handrail.course.catalogue import Work

POLL_SECONDS = 0.02
# While an editor saves, the file can be empty or absent for a moment. That must last to count.
_POLLS_TO_SETTLE, _POLLS_TO_BE_EMPTY, _POLLS_TO_BE_GONE = 1, 10, 50


class SaveDetector:
    """Finds which of a workspace's files have been saved or deleted, by polling them.

    Polling works however an editor saves, and where the system sends no file events: on shared
    folders, in containers and under WSL. A course has few enough files for it to be cheap.
    """

    def __init__(self, root: Path, works: Iterable[Work]) -> None:
        self._works = {str(root / work.path): work for work in works}
        self._stamps = {path: _stamp(path) for path in self._works}
        self._polls_left: dict[str, int] = {}

    def poll(self) -> list[Work]:
        """The work whose file changed and has since stayed the same, so it is not half written."""
        saved = []
        for path, work in self._works.items():
            stamp = _stamp(path)
            if stamp != self._stamps[path]:
                self._stamps[path] = stamp
                self._polls_left[path] = _polls_to_wait(stamp)
            elif path in self._polls_left:
                self._polls_left[path] -= 1
                if not self._polls_left[path]:
                    del self._polls_left[path]
                    saved.append(work)
        return saved


class _Stamp(NamedTuple):
    modified: int
    size: int
    inode: int


def _stamp(path: str) -> _Stamp | None:
    """None if the file is not there."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return _Stamp(found.st_mtime_ns, found.st_size, found.st_ino)


def _polls_to_wait(stamp: _Stamp | None) -> int:
    if stamp is None:
        return _POLLS_TO_BE_GONE
    return _POLLS_TO_SETTLE if stamp.size else _POLLS_TO_BE_EMPTY
