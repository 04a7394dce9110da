"""Notices saves by looking at the files, twenty times a second.

Looking by name is indifferent to how an editor saves, and works where the system sends no
events: on shared folders, in containers and under WSL. A course is few enough files for it.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from handrail.course.catalogue import Work

Stamp = tuple[int, int, int] | None

# An editor that saves by renaming leaves no file for a moment, so absence must last to count.
_LOOKS_TO_SETTLE, _LOOKS_TO_BE_GONE = 1, 20


class Saves:
    def __init__(self, root: Path, works: Iterable[Work]) -> None:
        self._paths = {work: str(root / work.path) for work in works}
        self._stamps = {work: _stamp(path) for work, path in self._paths.items()}
        self._settling: dict[Work, int] = {}

    def look(self) -> list[Work]:
        """The files that changed, and have since stayed the same: a save is not half written."""
        saved = []
        for work, path in self._paths.items():
            stamp = _stamp(path)
            if stamp != self._stamps[work]:
                self._stamps[work] = stamp
                self._settling[work] = _LOOKS_TO_SETTLE if stamp else _LOOKS_TO_BE_GONE
            elif work in self._settling:
                self._settling[work] -= 1
                if not self._settling[work]:
                    del self._settling[work]
                    saved.append(work)
        return saved


def _stamp(path: str) -> Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
