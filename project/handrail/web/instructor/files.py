"""Keeps a grading folder's files and its pages in step.

A mark is safe in the store at once. Writing every file of a large class takes longer than a
keystroke, so that follows in a pause between marks, and at the latest when the server stops.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from handrail.course.errors import CourseError, UsageError
from handrail.grading.folder import GradingFolder
from handrail.grading.marking_sheet import merge_sheets
from handrail.grading.publishing import publish
from handrail.web.app import describe

PAUSE_SECONDS = 1.0


class Files:
    """`problem` says why the files and the pages differ, for as long as they do."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._behind = False
        self._timer: threading.Timer | None = None
        self._writing = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[GradingFolder]:
        """The folder, with whatever was marked in marking.csv since it was written."""
        with GradingFolder(self.path) as folder:
            try:
                merge_sheets(folder)
            except (UsageError, OSError) as error:
                self.problem = f"marking.csv was not taken in.\n{describe(error)}"
            else:
                if not self._behind:
                    self.problem = ""
                elif self.problem:
                    self.write()
            yield folder

    def write_soon(self) -> None:
        self._behind = True
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(PAUSE_SECONDS, self.write)
        self._timer.start()

    def write(self) -> None:
        with self._writing:
            if not self._behind:
                return
            self._behind = False
            try:
                with GradingFolder(self.path) as folder, folder.locked():
                    publish(folder)
                self.problem = ""
            except (UsageError, CourseError, OSError) as error:
                self._behind = True
                self.problem = f"The marks are saved, but not yet in the files: {describe(error)}"

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.write()
        if self._behind:
            raise UsageError(f"{self.problem}\nThen run: handrail grade --out {self.path}")
